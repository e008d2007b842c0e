package review

// clusterName is what people call a cluster. One that the change removes is known only to base.
func (c *comparison) clusterName(key string) string {
	if name := c.head.ClusterName(key); name != key {
		return name
	}
	return c.base.ClusterName(key)
}
