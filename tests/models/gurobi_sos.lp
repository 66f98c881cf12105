\ Model depot plan
\ LP format - for model browsing. Use MPS format to capture full model detail.
Maximize
  5 y[1,1] + 4 y[1,2] + 3 y[2,1] + 2 trucks - free_flow + 0.5 debt - 2 stock
   + 10 Constant
Subject To
 budget: 2 y[1,1] + 3 y[1,2] + y[2,1] + 2 trucks <= 12.5
 band[a]: free_flow + stock + Rgband[a] = 6
 cover: - trucks + stock >= -2
 R4: s + k >= 1
 empty: <= 3
 inf: k <= 1e+100
 ind: y[1,1] = 1 -> k <= 3
Lazy Constraints
 pick[1]: y[1,1] + y[1,2] <= 1
User Cuts
 uc: k <= 9
Bounds
\ Note: variable lower bounds are 0 unless specified otherwise
 y[2,1] = 0
 free_flow free
 -infinity <= debt <= -3
 1.5 <= stock <= 8
 Rgband[a] <= 8
 2 <= s <= 5
 2 <= k <= 7
 Constant = 1
Binaries
 y[1,1] y[1,2] y[2,1]
Generals
 trucks k
Semi-continuous
 s k
SOS
 s0:  S1 :: s:1 k:2
General Constraints
 GC1: stock = MAX ( s , k )
End
