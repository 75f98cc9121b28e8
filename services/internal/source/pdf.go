package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	pdfTimeout = 5 * time.Minute
	// pdfMemory is 2 GiB, in WebAssembly's pages.
	pdfMemory = 1 << 15
)

// readers is PDFium, compiled on first use. As WebAssembly it needs no cgo, and
// a hostile PDF reaches no file.
var readers = sync.OnceValues(func() (pdfium.Pool, error) {
	config := wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithCloseOnContextDone(true).WithMemoryLimitPages(pdfMemory)
	// Compiling takes seconds, so the result is kept wherever that is possible.
	if folder, err := os.UserCacheDir(); err == nil {
		if cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(folder, "agentloop-pdf")); err == nil {
			if pool, err := startReaders(config.WithCompilationCache(cache)); err == nil {
				return pool, nil
			}
		}
	}
	return startReaders(config)
})

func startReaders(config wazero.RuntimeConfig) (pdfium.Pool, error) {
	return webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0)),
		MaxTotal: 4, RuntimeConfig: config, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
	})
}

func pdfPages(ctx context.Context, name string, content []byte) ([]string, error) {
	pool, err := readers()
	if err != nil {
		return nil, fmt.Errorf("starting the PDF reader: %w", err)
	}
	reader, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("starting the PDF reader: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, pdfTimeout)
	defer cancel()
	stop := context.AfterFunc(limited, func() { _ = reader.Kill() }) // fails only if it is gone already
	pages, err := readPages(reader, content)
	if stop() {
		_ = reader.Close() // only frees memory
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		return nil, &UnreadableError{name, fmt.Sprintf("was not read within %v", pdfTimeout), "split it"}
	case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
		return nil, &UnreadableError{name, "is encrypted", "save a copy without the password"}
	case err != nil:
		return nil, &UnreadableError{name, fmt.Sprintf("is damaged, or no PDF (%v)", err), "download or export it again"}
	case !slices.ContainsFunc(pages, hasText):
		return nil, &UnreadableError{name, "has no text: it is a scan, or its fonts do not say what their letters are", "run OCR on it, or take it out of the sources"}
	}
	return pages, nil
}

func readPages(reader pdfium.Pdfium, content []byte) ([]string, error) {
	opened, err := reader.OpenDocument(&requests.OpenDocument{File: &content})
	if err != nil {
		return nil, err
	}
	count, err := reader.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return nil, err
	}
	var pages []string
	for i := range count.PageCount {
		text, err := pageText(reader, opened.Document, i)
		if err != nil {
			return nil, fmt.Errorf("page %d: %w", i+1, err)
		}
		pages = append(pages, text)
	}
	return pages, nil
}

// hasText is false of a page with only a stamped number, or mostly unknown glyphs.
func hasText(page string) bool {
	letters, unknown := 0, 0
	for _, r := range page {
		if unicode.IsLetter(r) {
			letters++
		} else if r == unicode.ReplacementChar || unicode.Is(unicode.Co, r) {
			unknown++
		}
	}
	return letters > 2*unknown
}
