* SCIP STATISTICS
*   Problem name     : depot_plan
*   Variables        : 7 (3 binary, 1 integer, 0 implicit integer, 3 continuous)
*   Constraints      : 4
NAME          depot_plan
OBJSENSE
  MAX
ROWS
 N  Obj 
 L  budget 
 L  band 
 L  pick 
 G  cover 
COLUMNS
    INTSTART   'MARKER'                             'INTORG'                            
    y[1,1]     Obj                               5  budget                            2 
    y[1,1]     pick                              1 
    y[1,2]     Obj                               4  pick                              1 
    y[1,2]     budget                            3 
    y[2,1]     Obj                               3  budget                            1 
    trucks     budget                            2  cover                            -1 
    trucks     Obj                               2 
    INTEND     'MARKER'                             'INTEND'                            
    free_flow  band                              1  Obj                              -1 
    debt       Obj                             0.5 
    stock      band                              1  cover                             1 
    stock      Obj                              -2 
RHS
    RHS        budget                         12.5  band                              6 
    RHS        pick                              1  cover                            -2 
    RHS        Obj                             -10 
RANGES
    RANGE      band                              8 
BOUNDS
 BV Bound      y[1,1]                              
 BV Bound      y[1,2]                              
 LO Bound      y[2,1]                            0 
 UP Bound      y[2,1]                            0 
 PL Bound      trucks                              
 FR Bound      free_flow                           
 MI Bound      debt                                
 UP Bound      debt                             -3 
 LO Bound      stock                           1.5 
 UP Bound      stock                             8 
ENDATA