package deploy_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/deploy/testprogram/kubetest"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

// process is a pod's container as a kubelet would start it, with its mounts under a folder of the test.
type process struct {
	pod  corev1.PodSpec
	args []string
	env  map[string]string
}

func (i installation) process(t *testing.T) process {
	t.Helper()
	objects, root := i.render(t), t.TempDir()
	settings := only[corev1.ConfigMap](t, objects, "ConfigMap")
	p := process{pod: only[appsv1.Deployment](t, objects, "Deployment").Spec.Template.Spec, env: map[string]string{}}
	container := p.pod.Containers[0]

	var moves []string
	for _, mount := range container.VolumeMounts {
		dir := filepath.Join(root, mount.MountPath)
		must(t, os.MkdirAll(dir, 0o700))
		moves = append(moves, mount.MountPath, dir)
		if slices.ContainsFunc(p.pod.Volumes, func(v corev1.Volume) bool {
			return v.Name == mount.Name && v.ConfigMap != nil && v.ConfigMap.Name == settings.Name
		}) {
			for name, content := range settings.Data {
				must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
			}
		}
	}
	for _, source := range container.EnvFrom {
		if source.ConfigMapRef != nil && source.ConfigMapRef.Name == settings.Name {
			maps.Copy(p.env, settings.Data)
		}
	}
	for _, v := range container.Env {
		p.env[v.Name] = v.Value
	}
	move := strings.NewReplacer(moves...).Replace
	for name, value := range p.env {
		p.env[name] = move(value)
	}
	for _, arg := range container.Args {
		p.args = append(p.args, move(arg))
	}
	if data := p.env["LEADLINE_DATA_DIR"]; !strings.HasPrefix(data, root) {
		t.Fatalf("the data folder %q is on no volume", data)
	}
	return p
}

func TestThePodAgreesWithItsSettings(t *testing.T) {
	t.Parallel()
	for _, i := range installations(t) {
		t.Run(i.name, func(t *testing.T) {
			p, file := i.process(t), ""
			if at := slices.Index(p.args, "--config"); at >= 0 {
				file = p.args[at+1]
			}
			settings, err := config.LoadServer(file, func(name string) string { return p.env[name] }, nil)
			must(t, err)
			if port := fmt.Sprint(":", p.pod.Containers[0].Ports[0].ContainerPort); settings.Listen != port {
				t.Errorf("it listens on %s, and the pod's port is %s", settings.Listen, port)
			}
			grace := time.Duration(*p.pod.TerminationGracePeriodSeconds) * time.Second
			if grace < settings.DrainTime+5*time.Second {
				t.Errorf("it is killed after %s, and drains for %s", grace, settings.DrainTime)
			}
		})
	}
}

func TestThePodsCommandAnswersItsProbes(t *testing.T) {
	t.Parallel()
	// The others need a database or a proxy.
	for _, i := range installations(t)[:2] {
		t.Run(i.name, func(t *testing.T) {
			p, forge := i.process(t), forgetest.Start(t, forgetest.GitLab)
			address := "127.0.0.1:" + kubetest.FreePorts(t, 1)[0]
			var secret config.Server
			forge.Configure(&secret)
			env := []string{
				"PATH=" + os.Getenv("PATH"), "LEADLINE_LISTEN=" + address, "LEADLINE_GITLAB_URL=" + forge.URL,
				"LEADLINE_GITLAB_TOKEN=" + secret.GitLab.Token,
				"LEADLINE_GITLAB_WEBHOOK_SECRET=" + secret.GitLab.WebhookSecret,
			}
			for name, value := range p.env {
				env = append(env, name+"="+value)
			}
			log, ended := kubetest.Run(t, env, leadline, p.args...)
			container := p.pod.Containers[0]
			probes := []*corev1.Probe{container.StartupProbe, container.LivenessProbe, container.ReadinessProbe}
			for _, probe := range probes {
				answer, err := http.Get("http://" + address + probe.HTTPGet.Path)
				deadline := time.Now().Add(time.Minute)
				for err != nil && len(ended) == 0 && time.Now().Before(deadline) {
					time.Sleep(50 * time.Millisecond)
					answer, err = http.Get("http://" + address + probe.HTTPGet.Path)
				}
				if err != nil {
					written, _ := os.ReadFile(log)
					t.Fatalf("%v\n%s", err, written)
				}
				if must(t, answer.Body.Close()); answer.StatusCode != http.StatusOK {
					t.Errorf("%s answers %s", probe.HTTPGet.Path, answer.Status)
				}
			}
		})
	}
}
