\ File written by HiGHS .lp file handler
max
 obj: +5 c0 +4 c1 +3 c2 +2 c3 -1 c4 +0.5 c5 -2 c6  +10
st
 budget: +2 c0 +3 c1 +1 c2 +2 c3 <= +12.5
 bandlo: +1 c4 +1 c6 >= -2
 bandup: +1 c4 +1 c6 <= +6
 pick: +1 c0 +1 c1 <= +1
 cover: -1 c3 +1 c6 >= -2
bounds
 c0 <= 1
 c1 <= 1
 c2 = 0
 c4 free
 -inf <= c5 <= -3
 1.5 <= c6 <= 8
bin
 c0
 c1
gen
 c2
 c3
semi
end
