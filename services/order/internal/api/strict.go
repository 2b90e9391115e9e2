package api

import (
	"bytes"
	"fmt"
	"io"
	"net/url"
	"strings"
	"sync"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// strictJSON refuses unknown fields, and also what follows the first JSON value, which the gateway's own decoder ignores.
type strictJSON struct{ *runtime.JSONPb }

func newStrictJSON() strictJSON {
	return strictJSON{&runtime.JSONPb{EmitDefaultValues: true}}
}

func (strictJSON) NewDecoder(r io.Reader) runtime.Decoder {
	return runtime.DecoderFunc(func(into any) error {
		body, err := io.ReadAll(r)
		// PowerShell and Notepad start a UTF-8 file with a byte order mark.
		body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
		message, isMessage := into.(proto.Message)
		if err != nil || len(body) == 0 || !isMessage {
			return err
		}
		if err := protojson.Unmarshal(body, message); err != nil {
			return fmt.Errorf("the JSON body is not valid: %.300s", strings.TrimSpace(strings.TrimPrefix(err.Error(), "proto:")))
		}
		return nil
	})
}

// strictQuery refuses unknown parameters: a misspelt filter must not list everything.
type strictQuery struct{ runtime.DefaultQueryParser }

func (p *strictQuery) Parse(message proto.Message, values url.Values, filter *utilities.DoubleArray) error {
	fields := message.ProtoReflect().Descriptor().Fields()
	for name := range values {
		if fields.ByJSONName(name) == nil && fields.ByTextName(name) == nil {
			return fmt.Errorf("unknown query parameter %.100q", name)
		}
	}
	return p.DefaultQueryParser.Parse(message, values, filter)
}

// The gateway keeps its query parser in a variable of its package, so it is set only once.
var useStrictQueries = sync.OnceFunc(func() { runtime.SetQueryParameterParser(&strictQuery{})(nil) })
