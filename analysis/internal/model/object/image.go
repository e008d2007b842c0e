package object

import (
	"strings"
)

// Image is a container image's name taken apart.
type Image struct {
	Repository, Tag, Digest string
}

// ParseImage takes an image's name apart. It accepts any text.
func ParseImage(name string) Image {
	var image Image
	image.Repository, image.Digest, _ = strings.Cut(name, "@")
	if colon := strings.LastIndexByte(image.Repository, ':'); colon > strings.LastIndexByte(image.Repository, '/') {
		image.Repository, image.Tag = image.Repository[:colon], image.Repository[colon+1:]
	}
	return image
}
