package rollout

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/stateful"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// attachingDrivers lists the provisioners whose volumes any of several nodes can attach, but only one at a time.
// Local volumes draw each pod to their node, and shared file systems do not enforce ReadWriteOnce.
var attachingDrivers = strings.Fields(`
	ebs.csi.aws.com ebs.csi.eks.amazonaws.com kubernetes.io/aws-ebs pd.csi.storage.gke.io kubernetes.io/gce-pd
	disk.csi.azure.com kubernetes.io/azure-disk cinder.csi.openstack.org kubernetes.io/cinder
	csi.vsphere.vmware.com kubernetes.io/vsphere-volume csi.hetzner.cloud dobs.csi.digitalocean.com
	linodebs.csi.linode.com block.csi.vultr.com csi.scaleway.com csi.exoscale.com blockvolume.csi.oraclecloud.com
	diskplugin.csi.alibabacloud.com vpc.block.csi.ibm.io driver.longhorn.io io.openebs.csi-mayastor
	rbd.csi.ceph.com kubernetes.io/rbd`)

// attachedSources lists the same among the sources that a PersistentVolume has built in.
var attachedSources = strings.Fields("awsElasticBlockStore gcePersistentDisk azureDisk cinder vsphereVolume rbd")

func attaches(driver string) bool {
	// Rook puts its namespace before the name of Ceph's driver.
	return slices.Contains(attachingDrivers, driver) || strings.HasSuffix(driver, ".rbd.csi.ceph.com")
}

// isAttached reports whether git shows a claim's volume to be block storage that moves from node to node.
func isAttached(cluster model.Inventory, claim *object.Object) bool {
	if name := claim.Get("spec", "volumeName").Str(); name != "" {
		volume := cluster.Get(object.ID{Kind: "PersistentVolume", Name: name}).Get("spec")
		return slices.Equal(volume.Get("accessModes").Strings(), []string{"ReadWriteOnce"}) &&
			!namesOneNode(volume.Get("nodeAffinity", "required")) && (attaches(volume.Get("csi", "driver").Str()) ||
			slices.ContainsFunc(attachedSources, func(source string) bool { return volume.Get(source).Exists() }))
	}
	var class *object.Object
	if name := claim.Get("spec", "storageClassName"); !name.Exists() {
		class = stateful.DefaultClass(cluster)
	} else if name.Str() != "" {
		class = cluster.Get(object.ID{Group: "storage.k8s.io", Kind: "StorageClass", Name: name.Str()})
	}
	return attaches(class.Get("provisioner").Str()) && class.Get("parameters", "dataLocality").Str() != "strict-local"
}
