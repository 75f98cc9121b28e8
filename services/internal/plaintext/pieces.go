package plaintext

import (
	"bufio"
	"io"
	"unicode/utf8"
)

// EachPiece calls visit with all of r, in bounded pieces that end between
// characters. A piece is valid only during the call.
func EachPiece(r io.Reader, visit func(piece []byte)) error {
	scanner := bufio.NewScanner(r)
	scanner.Split(wholeCharacters)
	for scanner.Scan() {
		visit(scanner.Bytes())
	}
	return scanner.Err()
}

func wholeCharacters(data []byte, atEOF bool) (int, []byte, error) {
	end := len(data)
	for start := end - 1; !atEOF && start >= max(0, len(data)-utf8.UTFMax); start-- {
		if utf8.RuneStart(data[start]) {
			if !utf8.FullRune(data[start:]) {
				end = start
			}
			break
		}
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}
