//go:build servers

package moments

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	. "github.com/kith/kith/internal/kithtest"
)

// withS3 returns the backend with a new bucket on the stack's S3 server.
func withS3(t *testing.T, b Backend) Backend {
	endpoint, accessKey, secretKey := Stack(t, "TEST_S3_ENDPOINT"), Stack(t, "TEST_S3_ACCESS_KEY"), Stack(t, "TEST_S3_SECRET_KEY")
	bucket := strings.ReplaceAll(Unique("test"), "_", "-")
	s3 := Must(minio.New(strings.TrimPrefix(endpoint, "http://"), &minio.Options{
		Creds: credentials.NewStaticV4(accessKey, secretKey, ""), Transport: &http.Transport{DisableKeepAlives: true},
	}))(t)
	Check(t, s3.MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{}))
	t.Cleanup(func() {
		Check(t, s3.RemoveBucketWithOptions(context.Background(), bucket, minio.RemoveBucketOptions{ForceDelete: true}))
	})
	return b.With("KITH_S3_ENDPOINT", endpoint, "KITH_S3_BUCKET", bucket, "KITH_S3_ACCESS_KEY", accessKey, "KITH_S3_SECRET_KEY", secretKey)
}

func TestMediaOnS3(t *testing.T) {
	Each(t, func(t *testing.T, b Backend) { checkMedia(t, withS3(t, b).Start(t)) })
}

func TestFilesOnS3ThatNoPostTookAreRemoved(t *testing.T) {
	checkSweep(t, withS3(t, Embedded(t)).Start(t))
}

func TestDownloadsGoThroughTheCDN(t *testing.T) {
	origin := Must(url.Parse(Stack(t, "TEST_S3_ENDPOINT")))(t)
	cdn := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(origin) }, Transport: &http.Transport{DisableKeepAlives: true},
	})
	defer cdn.Close()
	author := withS3(t, Embedded(t)).With("KITH_S3_CDN", cdn.URL).Start(t).Person(t, "author")
	address := Must(publishFile(t, author, upload(t, author)))(t).Media[0].URL
	Equal(t, "whether "+address+" is on the CDN", strings.HasPrefix(address, cdn.URL+"/"), true)
	Equal(t, "the photo", download(t, address).body, photo)
}
