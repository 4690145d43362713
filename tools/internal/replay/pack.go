package replay

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"errors"
	"hash/crc32"
	"io"
	"runtime"
	"sync"
)

const (
	// level is the deflate level. Higher ones take much longer, for a file that is hardly smaller.
	level = 4
	// maxPackers bounds the files that are in memory uncompressed, however many CPUs there are.
	maxPackers = 4
	// packAhead is how many compressed files may wait behind a large one.
	packAhead = 64
	// zipVersion is that of the zip format which brought deflate.
	zipVersion = 20
)

// member is a file that is to go in a zip file.
type member struct {
	name string
	read func() ([]byte, error)
}

type packed struct {
	header *zip.FileHeader
	data   []byte
}

// pack writes a zip file of the members, in order, and compresses several at once.
func pack(to io.Writer, members []member) error {
	packers := make(chan *flate.Writer, min(runtime.GOMAXPROCS(0), maxPackers))
	for range cap(packers) {
		packer, err := flate.NewWriter(nil, level)
		if err != nil {
			return err
		}
		packers <- packer
	}
	var running sync.WaitGroup
	defer running.Wait()
	start := func(m member) func() (packed, error) {
		result := sync.OnceValues(func() (packed, error) {
			packer := <-packers
			defer func() { packers <- packer }()
			return m.compress(packer)
		})
		running.Go(func() { _, _ = result() })
		return result
	}
	archive := zip.NewWriter(to)
	var queue []func() (packed, error)
	for len(members)+len(queue) > 0 {
		for ; len(members) > 0 && len(queue) < packAhead; members = members[1:] {
			queue = append(queue, start(members[0]))
		}
		next, err := queue[0]()
		if queue[0], queue = nil, queue[1:]; err != nil {
			return err
		}
		w, err := archive.CreateRaw(next.header)
		if err == nil {
			_, err = w.Write(next.data)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func (m member) compress(packer *flate.Writer) (packed, error) {
	data, err := m.read()
	if err != nil {
		return packed{}, err
	}
	var out bytes.Buffer
	packer.Reset(&out)
	_, err = packer.Write(data)
	err = errors.Join(err, packer.Close())
	return packed{&zip.FileHeader{
		Name: m.name, Method: zip.Deflate, CreatorVersion: zipVersion, ReaderVersion: zipVersion,
		CRC32: crc32.ChecksumIEEE(data), CompressedSize64: uint64(out.Len()), UncompressedSize64: uint64(len(data)),
	}, out.Bytes()}, err
}
