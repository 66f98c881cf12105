NAME depot plan
OBJSENSE MAX
ROWS
 N  OBJ
 L  budget  
 E  band[a] 
 G  cover   
LAZYCONS
 L  pick[1] 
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
RHS
    RHS1      OBJ       -10
    RHS1      budget    12.5
    RHS1      band[a]   6
    RHS1      pick[1]   1
    RHS1      cover     -2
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
ENDATA
