package clients

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"cuemux/panes/proc"
	"cuemux/store"
)

// The plugin's Stop hook runs in the background after each turn. It finds the server
// through the link wake/PID in the state folder, where PID is Claude Code's, and
// waits there. The server writes one line, hookVersion and the message, or nothing.
const hookVersion = "1 "

func hookLink(home store.Home, clientPID int) string {
	return home.Path("wake", strconv.Itoa(clientPID))
}

// hookListener holds the latest hook's connection. A nil one has no hook.
type hookListener struct {
	listener net.Listener
	dir      store.RunDir
	link     string

	mu        sync.Mutex // guards all below
	waiting   net.Conn
	connected bool
}

// listenForHooks returns nil if it cannot, or if another server of this client listens.
func listenForHooks(home store.Home, clientPID int) *hookListener {
	link := hookLink(home, clientPID)
	if store.MakeDir(filepath.Dir(link)) != nil {
		return nil
	}
	removeStaleLinks(home, filepath.Dir(link))
	dir, err := home.NewRunDir()
	if err != nil {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "unix", dir.Socket())
	if err != nil {
		dir.Remove()
		return nil
	}
	if os.Symlink(strconv.Itoa(os.Getpid())+":"+dir.Socket(), link) != nil {
		listener.Close()
		dir.Remove()
		return nil
	}
	h := &hookListener{listener: listener, dir: dir, link: link}
	go h.accept()
	return h
}

// readLink returns the server and the socket that a link names.
func readLink(link string) (serverPID int, socket string) {
	target, _ := os.Readlink(link)
	number, socket, _ := strings.Cut(target, ":")
	serverPID, _ = strconv.Atoi(number)
	return serverPID, socket
}

// removeStaleLinks removes what servers that were killed have left.
func removeStaleLinks(home store.Home, dir string) {
	links, _ := os.ReadDir(dir)
	for _, entry := range links {
		link := filepath.Join(dir, entry.Name())
		serverPID, socket := readLink(link)
		if _, err := proc.Get(serverPID); err != nil {
			home.RemoveRunDir(socket)
			_ = os.Remove(link)
		}
	}
}

// accept keeps only the newest hook's connection, since every turn starts another hook.
func (h *hookListener) accept() {
	for {
		hook, err := h.listener.Accept()
		if err != nil && !errors.Is(err, net.ErrClosed) { // a passing error, such as too many open files
			time.Sleep(100 * time.Millisecond)
			continue
		}
		if earlier := h.replace(hook); earlier != nil {
			earlier.Close()
		}
		if err != nil {
			return
		}
	}
}

func (h *hookListener) replace(hook net.Conn) (earlier net.Conn) {
	h.mu.Lock()
	defer h.mu.Unlock()
	earlier, h.waiting, h.connected = h.waiting, hook, h.connected || hook != nil
	return earlier
}

func (h *hookListener) hasConnected() bool {
	if h == nil {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.connected
}

// send reports whether a hook took the text.
func (h *hookListener) send(text string) bool {
	if h == nil {
		return false
	}
	hook := h.replace(nil)
	if hook == nil {
		return false
	}
	defer hook.Close()
	_ = hook.SetDeadline(time.Now().Add(time.Second))
	_, err := io.WriteString(hook, hookVersion+text+"\n")
	return err == nil
}

func (h *hookListener) close() {
	if h != nil {
		_ = os.Remove(h.link)
		h.listener.Close()
		h.dir.Remove()
	}
}

// AwaitAsHook is the hook's side. It waits for a message from the server of the
// Claude Code that started this process, and returns "" if none will come.
func AwaitAsHook(ctx context.Context, home store.Home) string {
	client, _ := findClient("claude")
	_, socket := readLink(hookLink(home, client.pid))
	server, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return ""
	}
	defer server.Close()
	line, _ := io.ReadAll(io.LimitReader(server, 64<<10))
	if text, understood := strings.CutPrefix(string(line), hookVersion); understood && strings.HasSuffix(text, "\n") {
		return text
	}
	return ""
}
