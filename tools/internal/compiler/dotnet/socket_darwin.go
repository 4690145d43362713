package dotnet

// socket is a way to reach a Unix socket.
type socket struct{ path string }

// takeSocket leaves a socket its name, since macOS has no other way to reach one.
func takeSocket(name string) (socket, error) { return socket{name}, nil }
