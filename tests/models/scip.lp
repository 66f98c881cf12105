\ SCIP STATISTICS
\   Problem name     : depot_plan
\   Variables        : 7 (3 binary, 1 integer, 0 implicit integer, 3 continuous)
\   Constraints      : 4
Maximize
 Obj: +5 y[1,1] +4 y[1,2] +3 y[2,1] +2 trucks -1 free_flow +0.5 debt -2 stock +10
Subject to
 budget: +2 y[1,1] +3 y[1,2] +1 y[2,1] +2 trucks <= +12.5
 band_lhs: +1 free_flow +1 stock >= -2
 band_rhs: +1 free_flow +1 stock <= +6
 pick: +1 y[1,1] +1 y[1,2] <= +1
 cover: +1 stock -1 trucks >= -2
Bounds
 0 <= y[1,1] <= 1
 0 <= y[1,2] <= 1
 0 <= y[2,1] <= 0
 free_flow free
 -inf <= debt <= -3
 1.5 <= stock <= 8
Binaries
 y[1,1] y[1,2] y[2,1]
Generals
 trucks
End
