package moments

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
	"github.com/kith/kith/internal/model"
)

type response struct {
	status int
	header http.Header
	body   []byte
}

// fetch makes a request without a token.
func fetch(t *testing.T, method, url, contentType string, body []byte) response {
	t.Helper()
	req := Must(http.NewRequestWithContext(t.Context(), method, url, bytes.NewReader(body)))(t)
	req.Header.Set("Content-Type", contentType)
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	Check(t, err)
	defer resp.Body.Close()
	return response{resp.StatusCode, resp.Header, Must(io.ReadAll(resp.Body))(t)}
}

func download(t *testing.T, url string) response {
	t.Helper()
	return fetch(t, http.MethodGet, url, "", nil)
}

func publishFile(t *testing.T, p Person, file client.ID) (client.Post, error) {
	return p.Publish(t.Context(), client.Draft{Media: ids{file}})
}

func TestMediaOnDisk(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) { checkMedia(t, b.Start(t)) })
}

// checkMedia holds for every storage.
func checkMedia(t *testing.T, kith *Node) {
	ctx := t.Context()
	author, reader := friends(t, kith)

	t.Run("a post serves its files until it is deleted", func(t *testing.T) {
		video := []byte("\x00\x00\x00\x18ftypmp42 and then the frames")
		files := ids{upload(t, author), Must(author.Upload(ctx, "video/mp4", int64(len(video)), bytes.NewReader(video)))(t)}
		post := Must(author.Publish(ctx, client.Draft{Media: files}))(t).ID
		media := Must(reader.Post(ctx, post))(t).Media
		Equal(t, "the photo", download(t, media[0].URL).body, photo)
		Equal(t, "the video", download(t, media[1].URL).body, video)

		unsigned, _, _ := strings.Cut(media[0].URL, "?")
		Equal(t, "without the signature", download(t, unsigned).status, http.StatusForbidden)
		Equal(t, "another file by this signature", download(t, strings.Replace(media[0].URL, files[0].String(), files[1].String(), 1)).status, http.StatusForbidden)

		Check(t, author.DeletePost(ctx, post))
		kith.Drain(t)
		for _, m := range media {
			Equal(t, "once deleted", download(t, m.URL).status, http.StatusNotFound)
		}
	})

	t.Run("only photos and videos within their limits are announced", func(t *testing.T) {
		for _, contentType := range []string{"text/html", "image/svg+xml", "application/pdf", ""} {
			Refused(t, Err(author.CreateMedia(ctx, contentType, 10)), "invalid")
		}
		Refused(t, Err(author.CreateMedia(ctx, "image/png", 0)), "invalid")
		Refused(t, Err(author.CreateMedia(ctx, "image/png", 25<<20+1)), "too_large")
		Refused(t, Err(author.CreateMedia(ctx, "video/mp4", 500<<20+1)), "too_large")
	})

	t.Run("a file that is not as announced can't be posted", func(t *testing.T) {
		page := []byte("<html><script>alert(1)</script></html>")[:len(photo)]
		for _, body := range [][]byte{page, photo[:len(photo)-1], append(bytes.Clone(photo), 0)} {
			announced := Must(author.CreateMedia(ctx, "image/png", int64(len(photo))))(t)
			fetch(t, http.MethodPut, announced.URL, "image/png", body)
			Refused(t, Err(publishFile(t, author, announced.ID)), "invalid")
		}
	})

	t.Run("a file is for one post by its owner", func(t *testing.T) {
		file := upload(t, author)
		Refused(t, Err(publishFile(t, reader, file)), "invalid")
		Refused(t, Err(author.Publish(ctx, client.Draft{Media: ids{file, upload(t, reader)}})), "invalid")
		Must(publishFile(t, author, file))(t)
		Refused(t, Err(publishFile(t, author, file)), "invalid")
	})

	t.Run("an upload is never served as a page", func(t *testing.T) {
		both := []byte("GIF89a<html><script>alert(1)</script></html>")
		announced := Must(author.CreateMedia(ctx, "image/gif", int64(len(both))))(t)
		fetch(t, http.MethodPut, announced.URL, "text/html", both)
		fetch(t, http.MethodPut, announced.URL, "image/gif", both)
		url := Must(publishFile(t, author, announced.ID))(t).Media[0].URL
		Equal(t, "the type", download(t, url).header.Get("Content-Type"), "image/gif")
		Equal(t, "asking for another type", download(t, strings.Replace(url, "image%2Fgif", "text%2Fhtml", 1)).status, http.StatusForbidden)
		Equal(t, "reading by the upload's URL", download(t, announced.URL).status, http.StatusForbidden)
	})
}

func TestADiskURLIsSandboxedAndExpires(t *testing.T) {
	kith := Embedded(t).Start(t)
	author := kith.Person(t, "author")
	announced := Must(author.CreateMedia(t.Context(), "image/png", int64(len(photo))))(t)
	fetch(t, http.MethodPut, announced.URL, "image/png", photo)
	url := Must(publishFile(t, author, announced.ID))(t).Media[0].URL
	fetch(t, http.MethodPut, announced.URL, "image/png", bytes.Replace(photo, []byte("pixels"), []byte("others"), 1))

	served := download(t, url)
	Equal(t, "the file after a second upload", served.body, photo)
	Equal(t, "sniffing", served.header.Get("X-Content-Type-Options"), "nosniff")
	Equal(t, "the sandbox", strings.HasPrefix(served.header.Get("Content-Security-Policy"), "sandbox;"), true)
	kith.StepClock(10*time.Minute + time.Second)
	Equal(t, "a late download", download(t, url).status, http.StatusForbidden)
	Equal(t, "a late upload", fetch(t, http.MethodPut, announced.URL, "image/png", photo).status, http.StatusForbidden)
}

func TestFilesOnDiskThatNoPostTookAreRemoved(t *testing.T) { checkSweep(t, Embedded(t).Start(t)) }

func checkSweep(t *testing.T, kith *Node) {
	ctx, author := t.Context(), kith.Person(t, "author")
	stored := func(file client.ID) bool {
		return download(t, onAPI(kith, Must(kith.App.Media.URL(ctx, model.ID(file), "image/png"))(t))).status == http.StatusOK
	}
	posted, unused := upload(t, author), upload(t, author)
	Must(publishFile(t, author, posted))(t)
	kith.StepClock(23 * time.Hour)
	Check(t, kith.App.Chores(ctx))
	Equal(t, "which are kept within a day", [2]bool{stored(posted), stored(unused)}, [2]bool{true, true})
	kith.StepClock(2 * time.Hour)
	Check(t, kith.App.Chores(ctx))
	Equal(t, "which are kept after it", [2]bool{stored(posted), stored(unused)}, [2]bool{true, false})
	Refused(t, Err(publishFile(t, author, unused)), "invalid")
}

func onAPI(kith *Node, url string) string {
	if strings.HasPrefix(url, "/") {
		return kith.Anyone.BaseURL + url
	}
	return url
}
