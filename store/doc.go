// Package store keeps everything that cuemux has on disk.
package store
