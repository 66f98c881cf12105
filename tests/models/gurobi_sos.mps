NAME depot plan
OBJSENSE MAX
ROWS
 N  OBJ
 L  budget  
 E  band[a] 
 G  cover   
 G  R4      
 L  empty   
 L  inf     
 L  ind     
LAZYCONS
 L  pick[1] 
USERCUTS
 L  uc      
COLUMNS
    MARKER    'MARKER'                 'INTORG'
    y[1,1]    OBJ       5
    y[1,1]    budget    2
    y[1,1]    pick[1]   1
    y[1,2]    OBJ       4
    y[1,2]    budget    3
    y[1,2]    pick[1]   1
    y[2,1]    OBJ       3
    y[2,1]    budget    1
    trucks    OBJ       2
    trucks    budget    2
    trucks    cover     -1
    MARKER    'MARKER'                 'INTEND'
    free_flow  OBJ       -1
    free_flow  band[a]   1
    debt      OBJ       0.5
    stock     OBJ       -2
    stock     band[a]   1
    stock     cover     1
    Rgband[a]  band[a]   1
    s         R4        1
    MARKER    'MARKER'                 'INTORG'
    k         R4        1
    k         inf       1
    k         uc        1
    k         ind       1
    MARKER    'MARKER'                 'INTEND'
RHS
    RHS1      OBJ       -10
    RHS1      budget    12.5
    RHS1      band[a]   6
    RHS1      pick[1]   1
    RHS1      cover     -2
    RHS1      R4        1
    RHS1      empty     3
    RHS1      inf       1e+100
    RHS1      uc        9
    RHS1      ind       3
BOUNDS
* Note: variable lower bounds are 0 unless specified otherwise
 BV BND1      y[1,1]  
 BV BND1      y[1,2]  
 FX BND1      y[2,1]    0
 BV BND1      y[2,1]  
 LI BND1      trucks    0
 FR BND1      free_flow
 MI BND1      debt    
 UP BND1      debt      -3
 LO BND1      stock     1.5
 UP BND1      stock     8
 UP BND1      Rgband[a]  8
 LO BND1      s         2
 SC BND1      s         5
 LO BND1      k         2
 SC BND1      k         7
SOS
 S1 s0
    s            1
    k            2
INDICATORS
 IF ind       y[1,1]    1
GENCONS
 MAX GC1
    stock
    s
    k
ENDATA
