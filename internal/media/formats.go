package media

import (
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/kith/kith/internal/model"
)

// SniffBytes is how much of a file tells its format.
const SniffBytes = 512

// formats lists what may be uploaded. SVG is missing because it can hold scripts. The value says
// whether the format is an ISO media container, which the standard sniffer knows only in part.
var formats = map[string]bool{
	"image/jpeg": false, "image/png": false, "image/gif": false, "image/webp": false, "video/webm": false,
	"image/heic": true, "image/avif": true, "video/mp4": true, "video/quicktime": true,
}

// checkAnnounced returns the content type in its plain form.
func checkAnnounced(contentType string, size int64, limits *model.Limits) (string, error) {
	contentType, _, _ = mime.ParseMediaType(contentType)
	if _, known := formats[contentType]; !known {
		return "", model.Invalid.Errorf("content_type must be one of %s", strings.Join(slices.Sorted(maps.Keys(formats)), ", "))
	}
	limit := limits.PhotoBytes
	if strings.HasPrefix(contentType, "video/") {
		limit = limits.VideoBytes
	}
	switch {
	case size <= 0:
		return "", model.Invalid.Errorf("size must be the file's length in bytes")
	case size > int64(limit):
		return "", model.TooLarge.Errorf("the limit for %s is %d bytes", contentType, limit)
	}
	return contentType, nil
}

func checkUploaded(m model.Media, size int64, start []byte) error {
	if size != m.Size {
		return model.Invalid.Errorf("media %d was announced with %d bytes, but has %d", m.ID, m.Size, size)
	}
	container := len(start) >= 8 && string(start[4:8]) == "ftyp"
	if formats[m.ContentType] && container || http.DetectContentType(start) == m.ContentType {
		return nil
	}
	return model.Invalid.Errorf("media %d was announced as %s, but is not in that format", m.ID, m.ContentType)
}
