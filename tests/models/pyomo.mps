* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME depot plan
OBJSENSE
 MAX
ROWS
 N  profit
 L  c_u_budget_
 G  r_l_band_
 L  r_u_band_
 L  c_u_pick_
 G  c_l_cover_
 E  c_e_ONE_VAR_CONSTANT
COLUMNS
     y(1_1) profit 5
     y(1_1) c_u_budget_ 2
     y(1_1) c_u_pick_ 1
     y(1_2) profit 4
     y(1_2) c_u_budget_ 3
     y(1_2) c_u_pick_ 1
     y(2_1) profit 3
     y(2_1) c_u_budget_ 1
     trucks profit 2
     trucks c_u_budget_ 2
     trucks c_l_cover_ -1
     free_flow profit -1
     free_flow r_l_band_ 1
     free_flow r_u_band_ 1
     debt profit 0.5
     stock profit -2
     stock r_l_band_ 1
     stock r_u_band_ 1
     stock c_l_cover_ 1
     ONE_VAR_CONSTANT profit 10
     ONE_VAR_CONSTANT c_e_ONE_VAR_CONSTANT 1
RHS
     RHS c_u_budget_ 12.5
     RHS r_l_band_ -2
     RHS r_u_band_ 6
     RHS c_u_pick_ 1
     RHS c_l_cover_ -2
     RHS c_e_ONE_VAR_CONSTANT 1
BOUNDS
 BV BOUND y(1_1)
 BV BOUND y(1_2)
 LI BOUND y(2_1) 0
 UI BOUND y(2_1) 0
 LI BOUND trucks 0
 UI BOUND trucks 10E20
 FR BOUND free_flow
 MI BOUND debt
 UP BOUND debt -3
 LO BOUND stock 1.5
 UP BOUND stock 8
ENDATA
