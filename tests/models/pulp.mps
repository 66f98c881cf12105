*SENSE:Maximize
NAME          depot_plan
ROWS
 N  OBJ
 L  budget
 G  _C1
 L  _C2
 L  pick
 G  cover
COLUMNS
    debt      OBJ        5.000000000000e-01
    free_flow  _C1        1.000000000000e+00
    free_flow  _C2        1.000000000000e+00
    free_flow  OBJ       -1.000000000000e+00
    stock     _C1        1.000000000000e+00
    stock     _C2        1.000000000000e+00
    stock     cover      1.000000000000e+00
    stock     OBJ       -2.000000000000e+00
    MARK      'MARKER'                 'INTORG'
    trucks    budget     2.000000000000e+00
    trucks    cover     -1.000000000000e+00
    trucks    OBJ        2.000000000000e+00
    MARK      'MARKER'                 'INTEND'
    MARK      'MARKER'                 'INTORG'
    y_1,1_    budget     2.000000000000e+00
    y_1,1_    pick       1.000000000000e+00
    y_1,1_    OBJ        5.000000000000e+00
    MARK      'MARKER'                 'INTEND'
    MARK      'MARKER'                 'INTORG'
    y_1,2_    budget     3.000000000000e+00
    y_1,2_    pick       1.000000000000e+00
    y_1,2_    OBJ        4.000000000000e+00
    MARK      'MARKER'                 'INTEND'
    MARK      'MARKER'                 'INTORG'
    y_2,1_    budget     1.000000000000e+00
    y_2,1_    OBJ        3.000000000000e+00
    MARK      'MARKER'                 'INTEND'
RHS
    RHS       budget     1.250000000000e+01
    RHS       _C1       -2.000000000000e+00
    RHS       _C2        6.000000000000e+00
    RHS       pick       1.000000000000e+00
    RHS       cover     -2.000000000000e+00
BOUNDS
 MI BND       debt    
 UP BND       debt      -3.000000000000e+00
 FR BND       free_flow
 LO BND       stock      1.500000000000e+00
 UP BND       stock      8.000000000000e+00
 LO BND       trucks     0.000000000000e+00
 BV BND       y_1,1_  
 BV BND       y_1,2_  
 FX BND       y_2,1_     0.000000000000e+00
ENDATA
