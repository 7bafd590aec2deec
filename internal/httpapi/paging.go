package httpapi

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"strconv"

	"github.com/kith/kith/internal/model"
)

// A List is one page of items.
type List[T any] struct {
	Items []T     `json:"items" nullable:"false"`
	Next  *string `json:"next" doc:"The cursor of the next page. A page may be short or empty: only null ends the list."`
}

func listOf[T, Row any](c *call, page model.Page[Row], shape func(Row) T) List[T] {
	return listInto(nil, c, page, shape)
}

// listInto is [listOf] in the memory of spare, if that is large enough.
func listInto[T, Row any](spare []T, c *call, page model.Page[Row], shape func(Row) T) List[T] {
	if spare == nil || cap(spare) < len(page.Items) {
		spare = make([]T, len(page.Items))
	}
	list := List[T]{Items: spare[:len(page.Items)]}
	for i, row := range page.Items {
		list.Items[i] = shape(row)
	}
	if !page.Last() {
		list.Next = new(c.cursors.encode(page.Next, c.r.URL.Path))
	}
	return list
}

// wholeList is a list that has no further pages.
func wholeList[T, Row any](rows []Row, shape func(Row) T) List[T] {
	return List[T]{Items: model.Map(rows, shape)}
}

func (c *call) parseWindow(maxLimit int) (w model.Window, err error) {
	if w.Limit = model.DefaultLimit; c.query.Get("limit") != "" {
		if w.Limit, err = strconv.Atoi(c.query.Get("limit")); err != nil || w.Limit < 1 || w.Limit > maxLimit {
			return w, model.BadRequest.Errorf("limit must be a number from 1 to %d", maxLimit)
		}
	}
	if cursor := c.query.Get("cursor"); cursor != "" {
		w.Cursor, err = c.cursors.decode(cursor, c.r.URL.Path)
	}
	return w, err
}

// cursors encrypts positions, which may be those of rows that the caller can't see. A cursor ends
// with a checksum of itself and its list's path, to catch one that is damaged or misplaced.
type cursors struct{ block cipher.Block }

func newCursors(secret []byte) cursors {
	key := sha256.Sum256(append([]byte("cursors "), secret...))
	block, _ := aes.NewCipher(key[:]) // only a key of the wrong length fails
	return cursors{block}
}

func (c cursors) encode(cursor model.Cursor, path string) string {
	b := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(cursor.Group)), uint64(cursor.ID))
	c.block.Encrypt(b, b)
	if cursor.Seq != 0 {
		b = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b, uint64(cursor.Seq)), uint64(cursor.ID))
		c.block.Encrypt(b[aes.BlockSize:], b[aes.BlockSize:])
	}
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(append(b, path...))))
}

func (c cursors) decode(text, path string) (model.Cursor, error) {
	if b, _ := base64.RawURLEncoding.DecodeString(text); len(b) >= aes.BlockSize {
		c.block.Decrypt(b, b)
		cursor := model.Cursor{Group: model.ID(binary.BigEndian.Uint64(b)), ID: model.ID(binary.BigEndian.Uint64(b[8:]))}
		if b = b[aes.BlockSize:]; len(b) >= aes.BlockSize {
			c.block.Decrypt(b, b)
			cursor.Seq = int64(binary.BigEndian.Uint64(b))
		}
		if cursor.Group >= 0 && cursor.ID >= 0 && cursor.Seq >= 0 && c.encode(cursor, path) == text {
			return cursor, nil
		}
	}
	return model.Cursor{}, errBadCursor
}

var errBadCursor = model.BadRequest.Errorf("cursor is not the next of a page of this list")
