* Problem:    m
* Class:      MIP
* Rows:       5
* Columns:    7 (4 integer, 2 binary)
* Non-zeros:  17
* Format:     Fixed MPS
*
NAME          m
ROWS
 N  loss
 L  budget
 E  band
 L  pick
 G  cover
COLUMNS
    M0000001  'MARKER'                 'INTORG'
    y[2,1]    loss                -3   budget               1
    y[1,2]    loss                -4   budget               3
    y[1,2]    pick                 1
    y[1,1]    loss                -5   budget               2
    y[1,1]    pick                 1
    trucks    loss                -2   budget               2
    trucks    cover               -1
    M0000002  'MARKER'                 'INTEND'
    C0000005  loss                 1   band                 1
    debt      loss              -0.5
    stock     loss                 2   band                 1
    stock     cover                1
RHS
    RHS1      budget            12.5   band                -2
    RHS1      pick                 1   cover               -2
RANGES
    RNG1      band                 8
BOUNDS
 FX BND1      y[2,1]               0
 UP BND1      y[1,2]               1
 UP BND1      y[1,1]               1
 PL BND1      trucks  
 FR BND1      C0000005
 MI BND1      debt    
 UP BND1      debt                -3
 LO BND1      stock              1.5
 UP BND1      stock                8
ENDATA
