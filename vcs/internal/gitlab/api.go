package gitlab

import gl "github.com/xanzy/go-gitlab"

// API lends the connection to package manage.
func (c *Client) API() *gl.Client { return c.api }
