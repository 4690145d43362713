package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

const roleVariable = "PROC_TEST_ROLE"

// TestMain lets the test's own binary play the process.
func TestMain(m *testing.M) {
	switch role := os.Getenv(roleVariable); role {
	case "":
		m.Run()
	case "fill":
		_ = os.WriteFile("data", make([]byte, 2<<20), 0o666)
		time.Sleep(time.Second + 4*watchTime)
	case "litter":
		for i := range 300 {
			_ = os.WriteFile(fmt.Sprint(i), nil, 0o666)
		}
		time.Sleep(time.Minute)
	case "list":
		for block := make([]byte, 1<<20); ; {
			_, _ = os.Stdout.Write(block)
		}
	default:
		fmt.Println(role)
		os.Exit(1)
	}
}

func play(t *testing.T, role string, c Command) (Result, error) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	c.Args, c.Env, c.Timeout = []string{self}, []string{roleVariable + "=" + role}, time.Minute
	if c.Dir != "" {
		return Run(context.Background(), c)
	}
	return InScratch(t.TempDir(), func(dir string) (Result, error) {
		c.Dir = dir
		return Run(context.Background(), c)
	})
}

func TestScratchLimit(t *testing.T) {
	scratchLimit = 1 << 20
	defer func() { scratchLimit = MaxScratch }()
	for _, role := range []string{"fill", "litter"} {
		if r, err := play(t, role, Command{Untrusted: true}); err != nil || r.OK() || !strings.Contains(r.Status(), "of files in its directory") {
			t.Errorf("%s: %+v, %v", role, r, err)
		}
	}
	if r, err := play(t, "fill", Command{Untrusted: true, Dir: t.TempDir()}); err != nil || !r.OK() {
		t.Errorf("in a directory of the user's: %+v, %v", r, err)
	}
}

func TestListingLimit(t *testing.T) {
	if r, err := play(t, "list", Command{Stdout: io.Discard}); err != nil || !r.Flooded || r.TimedOut {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestFullDiskIsNoFinding(t *testing.T) {
	for printed, full := range map[string]bool{
		"link: writing case: no space left on device":                      true,
		"LLVM ERROR: IO failure on output stream: No space left on device": true,
		`1 | puts("no space left on device")`:                              false,
	} {
		if _, err := play(t, printed, Command{}); errors.Is(err, syscall.ENOSPC) != full {
			t.Errorf("a tool that prints %q: %v", printed, err)
		}
		if r, err := play(t, printed, Command{Untrusted: true}); err != nil || r.Code != 1 {
			t.Errorf("a case that prints %q: %+v, %v", printed, r, err)
		}
	}
}

// readShell splits a line as a POSIX shell would. It refuses all that a shell would expand.
func readShell(line string) (words []string, ok bool) {
	word, quoted := "", false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\'':
			quoted = !quoted
		case quoted:
			word += line[i : i+1]
		case c == '\\' && i+1 < len(line):
			i++
			word += line[i : i+1]
		case c == ' ':
			words, word = append(words, word), ""
		case c < ' ' || strings.IndexByte("|&;<>()$`\\\"*?[]#~{}!", c) >= 0:
			return nil, false
		default:
			word += line[i : i+1]
		}
	}
	return append(words, word), !quoted
}

func FuzzShellLine(f *testing.F) {
	f.Add("run\x00sub dir/-naïve's.go\x00\x00$HOME\x00a\n\x00~")
	f.Fuzz(func(t *testing.T, joined string) {
		line := ShellLine(strings.Split(joined, "\x00")...)
		if words, ok := readShell(line); !ok || strings.Join(words, "\x00") != joined {
			t.Errorf("a shell reads %s as %q", line, words)
		}
	})
}

func BenchmarkRun(b *testing.B) {
	for _, untrusted := range []bool{false, true} {
		b.Run(fmt.Sprint("untrusted=", untrusted), func(b *testing.B) {
			for b.Loop() {
				if _, err := Run(context.Background(), Command{Args: []string{"/usr/bin/true"}, Timeout: time.Minute, Untrusted: untrusted}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
