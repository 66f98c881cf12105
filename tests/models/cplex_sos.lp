\ENCODING=ISO-8859-1
\Problem name: 

Minimize
 obj1: - 5 y(1,1)#0 - 4 y(1,2)#1 - 3 y(2,1)#2 - 2 trucks#3 + free_flow#4
       - 0.5 debt#5 + 2 stock#6 + 0 s#7 + 0 k#8 - 10
Subject To
 budget#0: 2 y(1,1)#0 + 3 y(1,2)#1 + y(2,1)#2 + 2 trucks#3 <= 12.5
 band#1:   free_flow#4 + stock#6 - Rgband#1  = -2
 cover#2:  - trucks#3 + stock#6 >= -2
 _empty#3: <= 3
 ind: y(1,1)#0 = 1 -> k#8 =< 3
User Cuts
 few: trucks#3 <= 6
Lazy Constraints
 pick: y(1,1)#0 + y(1,2)#1 <= 1
Bounds
 0 <= y(1,1)#0 <= 1
 0 <= y(1,2)#1 <= 1
      y(2,1)#2 = 0
      trucks#3 >= 0
      free_flow#4 Free
 -Inf <= debt#5 <= -3
 1.5 <= stock#6 <= 8
 2 <= s#7 <= 5
 2 <= k#8 <= 7
 0 <= Rgband#1 <= 8
Binaries
 y(1,1)#0  y(1,2)#1  y(2,1)#2 
Generals
 trucks#3  k#8 
Semi-Continuous
 s#7  k#8 
SOS
 s1: S1 ::  s#7 : 1  k#8 : 2
End
