NAME        scip
OBJSENSE
  MAX
ROWS
 N  Obj     
 L  budget  
 L  band    
 L  pick    
 G  cover   
COLUMNS
    MARK0000  'MARKER'                 'INTORG'
    c0        Obj       5
    c0        budget    2
    c0        pick      1
    c1        Obj       4
    c1        pick      1
    c1        budget    3
    c2        Obj       3
    c2        budget    1
    c3        Obj       2
    c3        budget    2
    c3        cover     -1
    MARK0001  'MARKER'                 'INTEND'
    c4        Obj       -1
    c4        band      1
    c5        Obj       0.5
    c6        Obj       -2
    c6        band      1
    c6        cover     1
RHS
    RHS_V     Obj       -10
    RHS_V     budget    12.5
    RHS_V     band      6
    RHS_V     pick      1
    RHS_V     cover     -2
RANGES
    RANGE     band      8
BOUNDS
 BV BOUND     c0      
 BV BOUND     c1      
 FX BOUND     c2        0
 LI BOUND     c3        0
 FR BOUND     c4      
 MI BOUND     c5      
 UP BOUND     c5        -3
 LO BOUND     c6        1.5
 UP BOUND     c6        8
ENDATA
