// Package issues asks GitHub whether the issues that entries link are still open.
package issues

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/policy"
)

const (
	// maxWait is the longest that a rate limit is waited out. GitHub asks for a minute if it names no time.
	maxWait     = time.Minute
	maxAttempts = 3
	maxBody     = 4 << 20
)

// Client talks to one GitHub server. The environment alone says which: a link never chooses where
// a request goes.
type Client struct {
	// Host is the host in links to the server's issues.
	Host  string
	api   *url.URL
	token string
	http  *http.Client
	// Wait waits out a rate limit.
	Wait func(context.Context, time.Duration) error
}

// FromEnvironment reads the variables that GitHub Actions and the gh command use.
func FromEnvironment(getenv func(string) string) (*Client, error) {
	host, api := getenv("GH_HOST"), getenv("GITHUB_API_URL")
	if server := getenv("GITHUB_SERVER_URL"); server != "" {
		u, err := url.Parse(server)
		if err != nil || u.Host == "" {
			return nil, fmt.Errorf("GITHUB_SERVER_URL is %q; write it as https://HOST", server)
		}
		host = u.Host
	}
	cloud := func() bool { return host == "github.com" || strings.HasSuffix(host, ".ghe.com") }
	if api == "" {
		if host = cmp.Or(host, "github.com"); cloud() {
			api = "https://api." + host
		} else {
			api = "https://" + host + "/api/v3"
		}
	}
	u, err := url.Parse(api)
	if err != nil || u.Host == "" || u.Scheme != "https" && (u.Scheme != "http" || !net.ParseIP(u.Hostname()).IsLoopback()) {
		return nil, fmt.Errorf("the GitHub API is at %q, which is not safe for a token; set GITHUB_API_URL to an https:// address", api)
	}
	host = strings.ToLower(cmp.Or(host, strings.TrimPrefix(u.Host, "api.")))
	// As with gh, GH_TOKEN is for GitHub's own hosts. Actions sets both URLs, and means its token for them.
	token := getenv("GH_ENTERPRISE_TOKEN")
	if own := cmp.Or(getenv("GH_TOKEN"), getenv("GITHUB_TOKEN")); cloud() || token == "" && getenv("GITHUB_API_URL") != "" {
		token = own
	}
	return &Client{Host: host, api: u, token: strings.TrimSpace(token), Wait: sleep, http: &http.Client{
		Timeout: 30 * time.Second,
		CheckRedirect: func(next *http.Request, via []*http.Request) error { // A transferred issue redirects.
			if next.URL.Scheme != u.Scheme || next.URL.Host != u.Host || len(via) > 5 {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}}, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

var issuePath = lazy.Regexp(`^/(\w[\w-]*/[\w.-]*\w[\w.-]*)/(?:issues|pull)/(\d+)(?:/|$)`)

// endpoint returns the API path of a linked issue, or "" if it is not one of this server's.
func (c *Client) endpoint(link string) string {
	u, err := url.Parse(link)
	if err != nil || strings.TrimPrefix(strings.ToLower(u.Host), "www.") != c.Host {
		return ""
	}
	if m := issuePath().FindStringSubmatch(u.Path); m != nil {
		return "repos/" + strings.ToLower(m[1]) + "/issues/" + m[2]
	}
	return ""
}

// Report is what the server said.
type Report struct {
	Findings []policy.Finding
	// Asked counts the issues that it answered for, and Elsewhere the entries that link another tracker.
	Asked, Elsewhere int
	// Stopped is why the Unanswered entries were not checked.
	Stopped    error
	Unanswered int
}

// Check asks once about each issue, one at a time, as GitHub's rate limits require.
func (c *Client) Check(ctx context.Context, entries []*policy.Entry) Report {
	var r Report
	problems := map[string]string{}
	for _, e := range entries {
		path := c.endpoint(e.Issue)
		if path == "" {
			if e.Action != policy.Unsupported {
				r.Elsewhere++
			}
			continue
		}
		problem, answered := problems[path]
		if !answered && r.Stopped == nil {
			if problem, r.Stopped = c.ask(ctx, path); r.Stopped == nil {
				problems[path], answered = problem, true
			}
		}
		if !answered {
			r.Unanswered++
		} else if problem != "" {
			r.Findings = append(r.Findings, policy.Finding{Entry: e, Blocks: true, Text: problem})
		}
	}
	r.Asked = len(problems)
	return r
}

type answer struct {
	State       string `json:"state"`
	StateReason string `json:"state_reason"`
	ClosedAt    string `json:"closed_at"`
	Message     string `json:"message"`
}

// ask returns what is wrong with an issue, or "". An error would recur for every other issue.
func (c *Client) ask(ctx context.Context, path string) (string, error) {
	for attempt := 1; ; attempt++ {
		response, a, err := c.get(ctx, path)
		if err != nil {
			return "", err
		}
		wait, limited := rateLimit(response, a)
		switch code := response.StatusCode; {
		case limited && (wait > maxWait || attempt == maxAttempts):
			return "", fmt.Errorf("GitHub's rate limit was reached; try again in %s%s", wait.Round(time.Second), c.tokenHint())
		case limited:
		case code >= 500 && attempt < maxAttempts:
			wait = time.Duration(attempt) * time.Second
		case code == http.StatusOK && a.State == "open":
			return "", nil
		case code == http.StatusOK && a.State == "closed":
			day, _, _ := strings.Cut(a.ClosedAt, "T")
			return fmt.Sprintf("links an issue that was closed on %s (%s); remove the entry if the failure is fixed, or reopen the issue",
				cmp.Or(day, "an unknown day"), strings.ReplaceAll(cmp.Or(a.StateReason, "no reason given"), "_", " ")), nil
		case code == http.StatusGone:
			return "links an issue that was deleted; link another", nil
		case code == http.StatusNotFound || code == http.StatusForbidden:
			return "links an issue that does not exist or is private; correct the link" + c.tokenHint(), nil
		case code == http.StatusUnauthorized:
			return "", fmt.Errorf("%s refused the request (%s); set a valid token", c.api.Host, response.Status)
		default:
			return "", fmt.Errorf("%s answered %s with no issue in it; check GITHUB_API_URL", c.api.Host, response.Status)
		}
		if err := c.Wait(ctx, wait); err != nil {
			return "", err
		}
	}
}

func (c *Client) tokenHint() string {
	if c.token != "" {
		return ""
	}
	return ", or set GH_TOKEN (GH_ENTERPRISE_TOKEN for your own server)"
}

func (c *Client) get(ctx context.Context, path string) (*http.Response, answer, error) {
	var a answer
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.api.JoinPath(path).String(), nil)
	if err != nil {
		return nil, a, err
	}
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("X-GitHub-Api-Version", "2022-11-28")
	request.Header.Set("User-Agent", "stressgate")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, a, fmt.Errorf("%s cannot be reached: %w", c.api.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	_ = json.NewDecoder(io.LimitReader(response.Body, maxBody)).Decode(&a) // With no state, it is not taken for an issue.
	return response, a, nil
}

// rateLimit reports whether a response is a refusal for asking too often, and how long to wait.
func rateLimit(r *http.Response, a answer) (time.Duration, bool) {
	if r.StatusCode != http.StatusForbidden && r.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.Atoi(r.Header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if reset, err := strconv.ParseInt(r.Header.Get("X-RateLimit-Reset"), 10, 64); err == nil && r.Header.Get("X-RateLimit-Remaining") == "0" {
		return max(time.Until(time.Unix(reset, 0)), time.Second), true
	}
	return maxWait, r.StatusCode == http.StatusTooManyRequests || strings.Contains(strings.ToLower(a.Message), "rate limit")
}
