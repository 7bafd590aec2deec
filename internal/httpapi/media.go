package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/kith/kith/internal/media"
	"github.com/kith/kith/internal/model"
)

// transferTime is how long an upload or a download may take.
const transferTime = time.Hour

func (s *Server) mediaRoutes() []*route {
	routes := []*route{
		{pattern: "POST /v1/media", name: "createMedia", summary: "Get a URL to PUT a photo or video to", endpoint: exchanges(s.createMedia), status: http.StatusCreated},
	}
	if s.Disk == nil {
		return routes
	}
	const file = "application/octet-stream"
	return append(routes,
		&route{pattern: "PUT " + media.DiskPath + "{id}", name: "uploadFile", summary: "Upload a file, by its upload_url",
			endpoint: endpoint{handle: s.upload, streams: file}, who: anyone},
		&route{pattern: "GET " + media.DiskPath + "{id}", name: "downloadFile", summary: "Download a file, by the url in its post",
			endpoint: endpoint{handle: s.download, streams: file}, who: anyone, status: http.StatusOK})
}

// Media is a photo or video of a post.
type Media struct {
	ID          model.ID `json:"id"`
	ContentType string   `json:"content_type"`
	URL         string   `json:"url" doc:"Expires within ten minutes."`
}

type newMedia struct {
	ContentType string `json:"content_type"`
	Size        int64  `json:"size" doc:"In bytes."`
}

// An Upload is where to PUT a file, with the Content-Type that it was announced with.
type Upload struct {
	ID        model.ID `json:"id"`
	UploadURL string   `json:"upload_url"`
}

func (s *Server) createMedia(ctx context.Context, c *call, in *newMedia) (Upload, error) {
	id, url, err := s.Media.Announce(ctx, c.me.ID, in.ContentType, in.Size)
	return Upload{id, s.absolute(c, url)}, err
}

func (s *Server) absolute(c *call, url string) string {
	if strings.HasPrefix(url, "/") {
		return s.origin(c) + url
	}
	return url
}

// extend gives the connection more time than the server's own deadlines, which suit JSON.
func (c *call) extend(by time.Duration) error {
	control, until := http.NewResponseController(c.w), time.Now().Add(by)
	return cmp.Or(control.SetReadDeadline(until), control.SetWriteDeadline(until))
}

func (s *Server) upload(_ context.Context, c *call) error {
	grant, err := s.Disk.Verify(http.MethodPut, c.id, c.query, s.Repo.Now())
	if err != nil {
		return err
	}
	if err := c.extend(transferTime); err != nil {
		return err
	}
	return s.Disk.Receive(grant, c.r.Body)
}

func (s *Server) download(_ context.Context, c *call) error {
	grant, err := s.Disk.Verify(http.MethodGet, c.id, c.query, s.Repo.Now())
	if err != nil {
		return err
	}
	file, err := s.Disk.Open(c.id)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := c.extend(transferTime); err != nil {
		return err
	}
	// Whatever the file holds, no browser may take it for a page.
	header := c.w.Header()
	header.Set("Content-Type", grant.ContentType)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'; img-src 'self'; media-src 'self'")
	header.Set("Cache-Control", "private, max-age=300")
	c.answer.Status = 0
	http.ServeContent(c.w, c.r, "", time.Time{}, file)
	return nil
}
