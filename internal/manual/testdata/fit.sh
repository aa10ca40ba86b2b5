for mach in 1 2 3 4; do
	for height in 0 1 2 3; do
		echo "$mach $height" >> points.dat
		echo "$((mach * mach - height))" >> results.dat
		echo "$((2 * mach)) -1" >> jacobians.dat
	done
done
