printf 'x,y\n0.5,0\n1,-1\n' > points.csv
sobolev build x y --var x=0:1 --var y=-1:1 --eps 1e-9 -o same.relu
sobolev eval same.relu points.csv -o points.npy
