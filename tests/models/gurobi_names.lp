\ LP format - for model browsing. Use MPS format to capture full model detail.
Minimize
  z[a-b,-1]_x[2] + 3 Constant
Subject To
 r[a+b]: z[a-b,-1]_x[2] + a-b + end + y[Orléans] >= 1
Bounds
\ Note: variable lower bounds are 0 unless specified otherwise
 Constant = 1
Binaries
 end
End
