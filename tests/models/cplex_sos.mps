* ENCODING=ISO-8859-1
NAME          
ROWS
 N  obj1     
 L  budget   
 G  band     
 G  cover    
 L  empty    
 L  ind      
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
    s          obj1       0
    MARK0002  'MARKER'                 'INTORG'
    k          obj1       0
    k          ind                              1
    MARK0003  'MARKER'                 'INTEND'
RHS
    rhs        obj1                            10
    rhs        budget                        12.5
    rhs        band                            -2
    rhs        cover                           -2
    rhs        empty                            3
    rhs        ind                              3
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
 SC bnd        s                                5
 LO bnd        s                                2
 SC bnd        k                                7
 LO bnd        k                                2
SOS
 S1 s1
    s                                1
    k                                2
INDICATORS
 IF ind        y[1,1]                           1
ENDATA
