\* Source Pyomo model name=depot plan *\

max 
profit:
+10 ONE_VAR_CONSTANT
+5 y(1_1)
+4 y(1_2)
+3 y(2_1)
+2 trucks
-1 free_flow
+0.5 debt
-2 stock

s.t.

c_u_budget_:
+2 y(1_1)
+3 y(1_2)
+1 y(2_1)
+2 trucks
<= 12.5

r_l_band_:
+1 free_flow
+1 stock
>= -2

r_u_band_:
+1 free_flow
+1 stock
<= 6

c_u_pick_:
+1 y(1_1)
+1 y(1_2)
<= 1

c_l_cover_:
-1 trucks
+1 stock
>= -2

bounds
   1 <= ONE_VAR_CONSTANT <= 1
   0 <= y(1_1) <= 1
   0 <= y(1_2) <= 1
   0 <= y(2_1) <= 0
   0 <= trucks <= +inf
   -inf <= free_flow <= +inf
   -inf <= debt <= -3
   1.5 <= stock <= 8
general
  trucks
binary
  y(1_1)
  y(1_2)
  y(2_1)
end
