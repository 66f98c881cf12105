\* depot_plan *\
Maximize
OBJ: 0.5 debt - free_flow - 2 stock + 2 trucks + 5 y_1,1_ + 4 y_1,2_
 + 3 y_2,1_
Subject To
_C1: free_flow + stock >= -2
_C2: free_flow + stock <= 6
budget: 2 trucks + 2 y_1,1_ + 3 y_1,2_ + y_2,1_ <= 12.5
cover: stock - trucks >= -2
pick: y_1,1_ + y_1,2_ <= 1
Bounds
 -inf <= debt <= -3
 free_flow free
 1.5 <= stock <= 8
 0 <= trucks
 y_2,1_ = 0
Generals
trucks
y_2,1_
Binaries
y_1,1_
y_1,2_
End
