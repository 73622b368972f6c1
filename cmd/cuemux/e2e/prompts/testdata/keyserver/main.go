// Keyserver is a Go program that reads a line from stdin: alone ("ask"), or
// beside a web server ("serve") or a timer ("tick"), as dev servers do.
package main

import (
	"bufio"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"time"
)

func main() {
	switch os.Args[1] {
	case "serve":
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			log.Fatal(err)
		}
		go func() { log.Fatal(http.Serve(listener, nil)) }()
	case "tick":
		time.AfterFunc(time.Hour, func() { os.Exit(0) })
	}
	fmt.Println("ready")
	_, _ = bufio.NewReader(os.Stdin).ReadString('\n')
}
