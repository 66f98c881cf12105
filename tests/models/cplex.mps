* ENCODING=ISO-8859-1
NAME          
ROWS
 N  obj1     
 L  budget   
 G  band     
 G  cover    
USERCUTS
 L  few      
LAZYCONS
 L  pick     
COLUMNS
    MARK0000  'MARKER'                 'INTORG'
    y[1,1]     obj1                            -5
    y[1,1]     budget                           2
    y[1,1]     pick                             1
    y[1,2]     obj1                            -4
    y[1,2]     budget                           3
    y[1,2]     pick                             1
    y[2,1]     obj1                            -3
    y[2,1]     budget                           1
    trucks     obj1                            -2
    trucks     budget                           2
    trucks     cover                           -1
    trucks     few                              1
    MARK0001  'MARKER'                 'INTEND'
    free_flow  obj1                             1
    free_flow  band                             1
    debt       obj1                          -0.5
    stock      obj1                             2
    stock      band                             1
    stock      cover                            1
RHS
    rhs        obj1                            10
    rhs        budget                        12.5
    rhs        band                            -2
    rhs        cover                           -2
    rhs        few                              6
    rhs        pick                             1
RANGES
    rng        band                             8
BOUNDS
 BV bnd        y[1,1]   
 BV bnd        y[1,2]   
 FX bnd        y[2,1]                           0
 LI bnd        trucks     0
 FR bnd        free_flow
 MI bnd        debt     
 UP bnd        debt                            -3
 LO bnd        stock                          1.5
 UP bnd        stock                            8
ENDATA
