package object

import "github.com/leadline-bot/leadline/analysis/internal/model/catalog"

// GroupKind names the object's kind as the catalog does.
func (id ID) GroupKind() catalog.GroupKind { return catalog.GroupKind{Group: id.Group, Kind: id.Kind} }

// Catalog is what the object's review knows of kinds. Before the object is placed, that is only what is built in.
func (o *Object) Catalog() *catalog.Catalog { return o.catalog }

// Entry is what is known of the object's kind.
func (o *Object) Entry() *catalog.Entry { return o.catalog.Entry(o.GroupKind()) }

// ClusterScoped reports whether the object's kind is known to have no namespace.
func (o *Object) ClusterScoped() bool { return o.catalog.Scope(o.GroupKind()) == catalog.Cluster }
