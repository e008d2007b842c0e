package transition

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// databases lists, by group, the kinds whose deletion takes their data along.
var databases = map[string][]string{
	"postgresql.cnpg.io":                {"Cluster"},
	"acid.zalan.do":                     {"postgresql"},
	"postgres-operator.crunchydata.com": {"PostgresCluster"},
	"pgv2.percona.com":                  {"PerconaPGCluster"},
	"pxc.percona.com":                   {"PerconaXtraDBCluster"},
	"psmdb.percona.com":                 {"PerconaServerMongoDB"},
	"k8s.mariadb.com":                   {"MariaDB", "Database"},
	"mysql.oracle.com":                  {"InnoDBCluster"},
	"mongodbcommunity.mongodb.com":      {"MongoDBCommunity"},
	"elasticsearch.k8s.elastic.co":      {"Elasticsearch"},
	"clickhouse.altinity.com":           {"ClickHouseInstallation"},
	"kafka.strimzi.io":                  {"Kafka", "KafkaTopic"},
	"rabbitmq.com":                      {"RabbitmqCluster"},
	"ceph.rook.io":                      {"CephCluster", "CephBlockPool", "CephFilesystem", "CephObjectStore"},
	"objectbucket.io":                   {"ObjectBucketClaim"},
	"rds.aws.upbound.io":                {"Instance", "Cluster"},
	"rds.services.k8s.aws":              {"DBInstance", "DBCluster"},
	"sql.cnrm.cloud.google.com":         {"SQLInstance"},
}

func holdsData(o *object.Object) bool {
	return o.Is("", "PersistentVolumeClaim") || o.Is("apps", "StatefulSet") && len(o.Get("spec", "volumeClaimTemplates").Items()) > 0 ||
		slices.Contains(databases[o.Group], o.Kind) && o.Get("spec", "deletionPolicy").Str() != "Orphan"
}

// inhabitants are the kinds that show a namespace to be in use.
var inhabitants = append([]string{"PersistentVolumeClaim", "HelmRelease", "Service", "ConfigMap", "Secret"}, object.WorkloadKinds...)

// remainingUser returns an object at head that needs, or needed, one that is removed.
func remainingUser(pass *rules.Pass, gone *object.Object) *object.Object {
	before, after := pass.Base.Cluster(gone.Cluster), pass.Head.Cluster(gone.Cluster)
	switch gone.Kind {
	case "Namespace":
		for _, u := range after.Units() {
			if u.Owner != nil && u.Namespace == gone.Name && u.Owner.Kind == "HelmRelease" {
				return u.Owner
			}
		}
		return firstOf(after.List(inhabitants...), func(o *object.Object) bool { return o.Namespace == gone.Name })
	case "CustomResourceDefinition":
		return firstOf(after.List(gone.Get("spec", "names", "kind").Str()), func(o *object.Object) bool { return o.Group == gone.Get("spec", "group").Str() })
	}
	if user := firstOf(users(after, gone), func(*object.Object) bool { return true }); user != nil {
		return user
	}
	for _, user := range users(before, gone) {
		if stays := after.Get(user.ID); stays != nil {
			return stays
		}
	}
	return nil
}

func firstOf(objects []*object.Object, wanted func(*object.Object) bool) *object.Object {
	if i := slices.IndexFunc(objects, wanted); i >= 0 {
		return objects[i]
	}
	return nil
}

// users lists what mounts a claim, what serves a StatefulSet, or what names a database.
func users(cluster model.Inventory, data *object.Object) []*object.Object {
	kinds := append([]string{"HelmRelease"}, object.WorkloadKinds...)
	if data.Kind == "StatefulSet" {
		kinds = []string{"Service"}
	}
	return slices.DeleteFunc(cluster.List(kinds...), func(o *object.Object) bool { return o.Namespace != data.Namespace || !uses(o, data) })
}

var releaseName = regexp.MustCompile(`\{\{-? *\$?\.Release\.Name *-?\}\}`)

func uses(user, data *object.Object) bool {
	switch data.Kind {
	case "StatefulSet":
		selector, labels := user.Get("spec", "selector").StringMap(), data.PodTemplate().Get("metadata", "labels").StringMap()
		for key, value := range selector {
			if labels[key] != value {
				return false
			}
		}
		return len(selector) > 0
	case "PersistentVolumeClaim":
		// Charts pass such a value through tpl.
		text := releaseName.ReplaceAllLiteral(user.JSON, []byte(cmp.Or(user.Get("spec", "releaseName").Str(), user.Name)))
		return bytes.Contains(text, []byte(`"claimName":`+strconv.Quote(data.Name))) || bytes.Contains(text, []byte(`"existingClaim":`+strconv.Quote(data.Name)))
	}
	// Operators name a database's Services and Secrets after it.
	return slices.ContainsFunc([]string{"-rw", "-app", "-primary", "-pguser"}, func(suffix string) bool { return bytes.Contains(user.JSON, []byte(data.Name+suffix)) })
}

// successor returns the added object that is a removed one under another name or namespace.
func successor(pass *rules.Pass, gone *object.Object) *object.Object {
	for _, change := range pass.Changes {
		o := change.After
		if change.Before != nil || o.Cluster != gone.Cluster || !o.Is(gone.Group, gone.Kind) {
			continue
		}
		sameUnit := o.Unit == gone.Unit
		if o.Name == gone.Name && (sameUnit || pass.Base.Unit(o.Unit) == nil) || sameUnit && (strings.Contains(o.Name, gone.Name) || strings.Contains(gone.Name, o.Name)) {
			return o
		}
		if old := programsOf(pass.Base, gone); len(old) > 0 && slices.Equal(old, programsOf(pass.Head, o)) || sameUnit && databases[o.Group] != nil {
			return o
		}
	}
	return nil
}

// programsOf lists the images, without versions, that work on some data.
func programsOf(side model.Revision, data *object.Object) []string {
	workloads := []*object.Object{data}
	if data.Kind == "PersistentVolumeClaim" {
		workloads = users(side.Cluster(data.Cluster), data)
	}
	var programs []string
	for _, workload := range workloads {
		for _, container := range workload.Containers() {
			programs = append(programs, object.ParseImage(container.Get("image").Str()).Repository)
		}
	}
	return programs
}

// retained reports whether a claim's volume outlives it.
func retained(pass *rules.Pass, claim *object.Object) bool {
	if claim.Kind != "PersistentVolumeClaim" {
		return false
	}
	cluster := pass.Base.Cluster(claim.Cluster)
	if name := claim.Get("spec", "volumeName").Str(); name != "" {
		// Retain is the default of a volume that is made by hand.
		return cluster.Get(object.ID{Kind: "PersistentVolume", Name: name}).Get("spec", "persistentVolumeReclaimPolicy").Str() != "Delete"
	}
	class := cluster.Get(object.ID{Group: "storage.k8s.io", Kind: "StorageClass", Name: claim.Get("spec", "storageClassName").Str()})
	return class.Get("reclaimPolicy").Str() == "Retain"
}
