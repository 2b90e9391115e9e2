package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/rs/cors"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/telemetry"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/auth"
)

const maxBodyBytes = 1 << 20

// REST returns the handler of /v1/, which calls the gRPC methods through conn.
func (s *Server) REST(ctx context.Context, conn grpc.ClientConnInterface) (http.Handler, error) {
	useStrictQueries()
	gateway := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, newStrictJSON()),
		runtime.WithUnescapingMode(runtime.UnescapingModeAllExceptReserved), // so that an id may hold an escaped slash
		runtime.WithDisablePathLengthFallback(),                             // so that a POST is never taken for another method
		runtime.WithIncomingHeaderMatcher(func(header string) (string, bool) { return idempotencyKey, header == "Idempotency-Key" }),
		runtime.WithOutgoingHeaderMatcher(func(string) (string, bool) { return "", false }),
		runtime.WithErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, err error) {
			if problem.From(err) == nil && status.Code(err) == codes.InvalidArgument { // from the gateway's own parsing
				err = problem.New(problem.InvalidArgument, "%s", strings.ToValidUTF8(status.Convert(err).Message(), ""))
			}
			WriteError(w, r, err)
		}),
		runtime.WithRoutingErrorHandler(routingError),
	)
	err := errors.Join(
		orderv1.RegisterOrderServiceHandlerClient(ctx, gateway, orderv1.NewOrderServiceClient(conn)),
		orderv1.RegisterCatalogServiceHandlerClient(ctx, gateway, orderv1.NewCatalogServiceClient(conn)),
		orderv1.RegisterCustomerServiceHandlerClient(ctx, gateway, orderv1.NewCustomerServiceClient(conn)),
		orderv1.RegisterOperationsServiceHandlerClient(ctx, gateway, orderv1.NewOperationsServiceClient(conn)),
		orderv1.RegisterEventServiceHandlerClient(ctx, gateway, orderv1.NewEventServiceClient(conn)),
		orderv1.RegisterStaffServiceHandlerClient(ctx, gateway, orderv1.NewStaffServiceClient(conn)),
		orderv1.RegisterReportServiceHandlerClient(ctx, gateway, orderv1.NewReportServiceClient(conn)),
		routeExportFiles(gateway, orderv1.NewReportServiceClient(conn)),
	)
	return s.allowOrigins(s.admitHTTP(gateway)), err
}

// Pages wraps handlers that call the gRPC methods on behalf of a browser, so that its address is known to them.
func (s *Server) Pages(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), addressKey{}, s.config.Proxies.FromRequest(r))))
	})
}

// admitHTTP takes a request's tokens before its body is read.
func (s *Server) admitHTTP(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		newOrder := r.Method == http.MethodPost && r.URL.Path == "/v1/orders"
		caller, err := s.admit(r.Context(), newOrder, r.Header.Get("Authorization"), s.config.Proxies.FromRequest(r))
		if err == nil {
			err = checkRequest(w, r)
		}
		if err != nil {
			WriteError(w, r, err)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(auth.With(r.Context(), caller), admittedKey{}, true)))
	})
}

// checkRequest refuses what the gateway would silently drop or misreport, and buffers the body.
func checkRequest(w http.ResponseWriter, r *http.Request) error {
	if r.Method != http.MethodGet && r.URL.RawQuery != "" {
		return problem.New(problem.InvalidArgument, "a %s takes its fields in the JSON body, not in the query string", r.Method)
	}
	if strings.ContainsFunc(r.Header.Get("Idempotency-Key"), func(c rune) bool { return c < ' ' || c > '~' }) {
		return problem.Invalid("Idempotency-Key", "it must be printable ASCII")
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return problem.New(problem.RequestTooLarge, "the body is larger than 1 MiB")
	} else if err != nil {
		return problem.New(problem.InvalidArgument, "the body ended early")
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	return nil
}

func (s *Server) allowOrigins(next http.Handler) http.Handler {
	return cors.New(cors.Options{
		AllowOriginFunc: s.isAllowedOrigin, // an empty AllowedOrigins would allow every origin
		AllowedMethods:  []string{http.MethodGet, http.MethodPost, http.MethodPut},
		AllowedHeaders:  []string{"Authorization", "Content-Type", "Idempotency-Key", telemetry.RequestIDHeader},
		ExposedHeaders:  []string{"Retry-After", telemetry.RequestIDHeader},
		MaxAge:          7200,
	}).Handler(next)
}

func (s *Server) isAllowedOrigin(origin string) bool {
	for _, allowed := range s.config.AllowedOrigins {
		if strings.EqualFold(strings.TrimSuffix(allowed, "/"), origin) {
			return true
		}
	}
	return false
}

func routingError(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, httpStatus int) {
	switch httpStatus {
	case http.StatusNotFound:
		WriteError(w, r, problem.New(problem.NotFound, "there is no such path"))
	case http.StatusMethodNotAllowed:
		WriteError(w, r, problem.New(problem.MethodNotAllowed, "this path does not take %s", r.Method))
	default:
		WriteError(w, r, problem.New(problem.InvalidArgument, "the path is malformed"))
	}
}
