package client

import (
	"context"
	"io"
	"net/http"
)

// Media is a photo or video of a post. Its URL expires within minutes.
type Media struct {
	ID          ID     `json:"id"`
	ContentType string `json:"content_type"`
	URL         string `json:"url"`
}

// An Upload is where to put a file.
type Upload struct {
	ID  ID     `json:"id"`
	URL string `json:"upload_url"`
}

// CreateMedia announces a file, for whoever holds it to upload.
func (c *Client) CreateMedia(ctx context.Context, contentType string, size int64) (Upload, error) {
	return call[Upload](ctx, c, http.MethodPost, "/v1/media", struct {
		ContentType string `json:"content_type"`
		Size        int64  `json:"size"`
	}{contentType, size})
}

// Upload announces and uploads a file, and returns its id for a [Draft].
func (c *Client) Upload(ctx context.Context, contentType string, size int64, file io.Reader) (ID, error) {
	upload, err := c.CreateMedia(ctx, contentType, size)
	if err != nil {
		return 0, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPut, upload.URL, file)
	if err != nil {
		return 0, err
	}
	req.ContentLength = size
	req.Header.Set("Content-Type", contentType)
	resp, err := c.do(req)
	if err != nil {
		return 0, err
	}
	return upload.ID, resp.Body.Close()
}
