package dotnet

import (
	"context"
	"crypto/rand"
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"time"

	"stressgate/tools/internal/proc"
)

// server is the SDK's compiler server, kept running since starting a compiler costs far more than
// compiling a case.
type server struct {
	// name is that of its pipe, which no other client knows.
	name   string
	commit string
	socket socket
	// first is the connection that showed it to be listening. To hang up on it would end the server.
	first chan net.Conn
	// running is cancelled by stop, and when the process has ended; ended is closed after that.
	running context.Context
	stop    context.CancelFunc
	ended   chan struct{}
}

// ask has the server run csc's arguments in src, and reports whether they compiled.
func (s *sdk) ask(ctx context.Context, src string, args []string) bool {
	srv := s.liveServer(ctx)
	if srv == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	compiled, err := srv.exchange(ctx, request(srv.commit, src, filepath.Dir(src), args))
	if err != nil {
		srv.close() // It has crashed or hung, and must not write to src later.
	}
	return compiled
}

// liveServer returns the server, which it starts if there is none, or nil if this SDK's does not start.
func (s *sdk) liveServer(ctx context.Context) *server {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.serverless && (s.server == nil || s.server.running.Err() != nil) {
		s.server.close()
		s.server = s.startServer(ctx)
		s.serverless = s.server == nil && ctx.Err() == nil
	}
	return s.server
}

// Close ends the compiler server.
func (t *toolchain) Close() error {
	t.sdk.mu.Lock()
	defer t.sdk.mu.Unlock()
	t.sdk.server.close()
	return nil
}

func (s *sdk) startServer(ctx context.Context) *server {
	program := filepath.Join(s.roslyn, "VBCSCompiler.dll")
	code, _ := os.ReadFile(program)
	commit := commitAttribute().FindSubmatch(code)
	if commit == nil {
		return nil
	}
	srv := &server{name: fmt.Sprintf("stressgate-csc-%d-%s", os.Getpid(), rand.Text()), commit: string(commit[1]), first: make(chan net.Conn, 1), ended: make(chan struct{})}
	srv.running, srv.stop = context.WithCancel(context.Background())
	go func() {
		defer close(srv.ended)
		defer srv.stop()
		// However it ends, csc takes over.
		_, _ = proc.Run(srv.running, proc.Command{
			Args: []string{s.runtime.host(), "exec", program, "-pipename:" + srv.name},
			Dir:  "/", Env: s.env(os.DevNull), Timeout: math.MaxInt64,
		})
	}()
	for deadline := time.Now().Add(s.timeout); ctx.Err() == nil && srv.running.Err() == nil && time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if conn, err := net.Dial("unix", srv.socketFile()); err == nil {
			srv.first <- conn
			if srv.socket, err = takeSocket(srv.socketFile()); err != nil {
				break
			}
			_ = os.Remove(srv.mutexFile()) // It only keeps out a second server of this name.
			return srv
		}
	}
	srv.close()
	return nil
}

// The server keeps these two files in /tmp, whatever TMPDIR says.
func (srv *server) socketFile() string { return "/tmp/" + srv.name }
func (srv *server) mutexFile() string  { return "/tmp/.dotnet/shm/global/" + srv.name + ".server" }

func (srv *server) exchange(ctx context.Context, request []byte) (compiled bool, err error) {
	conn, err := srv.dial(ctx)
	if err != nil {
		return false, err
	}
	hangUp := func() { _ = conn.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	if _, err := conn.Write(request); err != nil {
		return false, err
	}
	return readResponse(conn)
}

func (srv *server) dial(ctx context.Context) (net.Conn, error) {
	select {
	case conn := <-srv.first:
		return conn, nil
	default:
		return new(net.Dialer).DialContext(ctx, "unix", srv.socket.path)
	}
}

// close returns when the process and its files are gone.
func (srv *server) close() {
	if srv == nil {
		return
	}
	srv.stop()
	<-srv.ended
	_, _ = os.Remove(srv.socketFile()), os.Remove(srv.mutexFile())
}
