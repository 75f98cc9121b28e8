package embedding

import "math"

// vector is a direction, kept at one byte a dimension.
type vector struct {
	values []int8
	// scale makes its length 1.
	scale float32
	// signs has a bit for each dimension, once a large space needs it.
	signs []uint64
}

// blank is the vector of a text that has none. It is near nothing.
var blank = &vector{}

func quantize(exact []float64) *vector {
	largest := math.SmallestNonzeroFloat64
	for _, value := range exact {
		largest = max(largest, math.Abs(value))
	}
	values := make([]int8, len(exact))
	for i, value := range exact {
		values[i] = int8(math.Round(value / largest * math.MaxInt8))
	}
	return newVector(values)
}

func newVector(values []int8) *vector {
	squares := 0
	for _, value := range values {
		squares += int(value) * int(value)
	}
	if squares == 0 {
		return &vector{values: values}
	}
	return &vector{values: values, scale: float32(1 / math.Sqrt(float64(squares)))}
}

// point is a vector to calculate with.
type point []float32

func (v *vector) point() point {
	return mean([]*vector{v}, len(v.values))
}

func mean(vectors []*vector, dimension int) point {
	sum := make(point, dimension)
	for _, v := range vectors {
		share := v.scale / float32(len(vectors))
		for i, value := range v.values {
			sum[i] += float32(value) * share
		}
	}
	return sum
}

// dot returns v's products with two points, which costs little more than one.
func (v *vector) dot(a, b point) (withA, withB float32) {
	a, b = a[:len(v.values)], b[:len(v.values)]
	for i, value := range v.values {
		withA += float32(value) * a[i]
		withB += float32(value) * b[i]
	}
	return withA * v.scale, withB * v.scale
}

func (p point) square() (sum float32) {
	for _, value := range p {
		sum += value * value
	}
	return sum
}

// signsFrom says on which side of origin v lies in each dimension. Vectors
// that differ in few of these bits are near each other.
func (v *vector) signsFrom(origin point) []uint64 {
	signs := make([]uint64, (len(origin)+63)/64)
	for i, value := range v.values {
		signs[i/64] |= uint64(math.Float32bits(origin[i]-float32(value)*v.scale)>>31) << (i % 64)
	}
	return signs
}
