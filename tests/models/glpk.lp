\* Problem: m *\

Minimize
 loss: - 3 y(2,1) - 4 y(1,2) - 5 y(1,1) - 2 trucks + free_flow
 - 0.5 debt + 2 stock
\* constant term = -10 *\

Subject To
 budget: + y(2,1) + 3 y(1,2) + 2 y(1,1) + 2 trucks <= 12.5
 band: + free_flow + stock - ~r_3 = -2
 pick: + y(1,2) + y(1,1) <= 1
 cover: - trucks + stock >= -2

Bounds
 0 <= ~r_3 <= 8
 y(2,1) = 0
 0 <= y(1,2) <= 1
 0 <= y(1,1) <= 1
 free_flow free
 -Inf <= debt <= -3
 1.5 <= stock <= 8

Generals
 y(2,1)
 y(1,2)
 y(1,1)
 trucks

End
