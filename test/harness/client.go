package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// transport keeps enough connections for a load test, and uses no proxy.
var transport = &http.Transport{MaxIdleConnsPerHost: 2048, IdleConnTimeout: time.Minute}

// JSON is a request body.
type JSON = map[string]any

// Client calls the REST API. It never retries and follows no redirect.
type Client struct {
	url    string
	header http.Header
}

// NewClient returns a client that sends token, unless it is empty, as a bearer credential.
func NewClient(url, token string) *Client {
	return (&Client{url: url, header: http.Header{"Content-Type": {"application/json"}}}).As(token)
}

// As returns a copy that sends another credential, or none.
func (c *Client) As(token string) *Client {
	if token == "" {
		return c.With("Authorization", "")
	}
	return c.With("Authorization", "Bearer "+token)
}

// With returns a copy that also sends a header, such as Idempotency-Key. An empty value removes it.
func (c *Client) With(name, value string) *Client {
	header := c.header.Clone()
	if header.Set(name, value); value == "" {
		header.Del(name)
	}
	return &Client{url: c.url, header: header}
}

// Do sends body, which is nil, a string sent as it is, a protobuf message or
// anything that encodes as JSON. It fails only if there is no whole reply.
func (c *Client) Do(ctx context.Context, method, path string, body any) (*Reply, error) {
	encoded, err := encode(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	request.Header = c.header
	request.GetBody = nil // Or net/http would resend a POST that has an Idempotency-Key.
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply := &Reply{Status: response.StatusCode, Header: response.Header}
	reply.Body, err = io.ReadAll(response.Body)
	return reply, err
}

// Call is Do that fails the test if there is no reply.
func (c *Client) Call(t testing.TB, method, path string, body any) *Reply {
	t.Helper()
	reply, err := c.Do(t.Context(), method, path, body)
	require.NoError(t, err, "%s %s", method, path)
	return reply
}

// OK is Call that also requires a 200.
func (c *Client) OK(t testing.TB, method, path string, body any) *Reply {
	t.Helper()
	reply := c.Call(t, method, path, body)
	require.Equal(t, http.StatusOK, reply.Status, "%s %s: %s", method, path, reply.Body)
	return reply
}

func encode(body any) ([]byte, error) {
	switch body := body.(type) {
	case nil:
		return nil, nil
	case string:
		return []byte(body), nil
	case proto.Message:
		return protojson.Marshal(body)
	default:
		return json.Marshal(body)
	}
}

// Reply is a whole HTTP response.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Get returns the value at a gjson path such as "lines.0.lineId" or "events.#.type".
func (r *Reply) Get(path string) gjson.Result { return gjson.GetBytes(r.Body, path) }

// Text returns the value at path as a string, or "".
func (r *Reply) Text(path string) string { return r.Get(path).String() }

// Into decodes the body into a protobuf message.
func (r *Reply) Into(message proto.Message) error { return protojson.Unmarshal(r.Body, message) }

func (r *Reply) String() string { return fmt.Sprintf("%d %s", r.Status, r.Body) }

// Bearer returns a context whose gRPC calls carry token.
func Bearer(ctx context.Context, token string) context.Context {
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
}
