package shellcmd

import (
	"strings"
	"testing"
)

// secretCases mark each secret «so».
var secretCases = []string{
	"API_KEY=«abc123» ./run",
	"export GITHUB_TOKEN='«a b c»'; make",
	`PGPASSWORD="«p\"w d»" psql`,
	`DB_PASS=«a\ b'c d'e» run`,
	"DB_PASS=«$'a b'» run",
	"MYSQL_PWD='«$ecret»' mysql",
	"env AWS_SECRET_ACCESS_KEY=«wJal/K7+x» aws s3 ls",
	"docker run -e SECRET_KEY_BASE=«abc» -p 80:80 app",
	"tool --password «hunter2» --verbose",
	"tool --password=«hunter2» --api-key '«k 1»' --clientSecret «s»",
	`docker run -e 'TOKEN=«a b c»' -e "API_KEYS=$KEYS" app; export "MYPASS=«a b»"`,
	"curl https://hooks.slack.com/«services/T0/B0/abc» -d x",
	"vault login «hvs.CAESIJabc»",
	"openssl enc -k «pw»; openssl req -key a.pem",
	"java -Ddb.password=«x» -jar a.jar",
	"git clone https://me:«p@ss»@example.com/r.git",
	"git clone https://«0123456789abcdef0123456789»@example.com/r.git",
	"git clone https://«ghp_0123456789abcdefghij:x-oauth-basic»@example.com/r.git",
	"psql postgres://app:«a/b»@db:5432/app",
	"redis-cli -u redis://:«pw»@db",
	"curl 'https://example.com/?a=1&access_token=«abc»&b=2'",
	`curl "https://example.com/?key=«abc»" -o out`,
	`curl -H "Authorization: «Basic dXNlcjpwdw==»" example.com`,
	`curl -H 'X-Api-Key: «abc»' -H 'Cookie: «a=1; b=2»' example.com`,
	`curl -d '{"user": "me", "password": "«a b»", "n": 1}' example.com`,
	`curl -d "{\"token\":\"«a b»\"}" example.com`,
	`curl -d '{"Authorization": "«Token abc»"}' example.com`,
	"curl -u me:«pw» example.com; sort -u a:b",
	"curl --user 'me:«p w»' example.com",
	"http example.com 'X: Bearer «abc.def»'",
	"mysql -u root -p«hunter2» db",
	"mysql -p'«a b»' db",
	"sshpass -p «hunter2» ssh -p 22 host",
	"docker login -u me \\\n -p «hunter2» && mkdir -p a",
	"redis-cli -a «pw» ping",
	"openssl rsa -passin pass:«pw»",
	"aws configure set aws_secret_access_key «abc»",
	"npm config set //example.com/:_authToken «abc»",
	"gh secret set NAME --body «abc»",
	"echo «hunter2» | sudo -S ls",
	"printf «'%s' pw» | docker login --password-stdin",
	`psql -c "ALTER USER me PASSWORD '«a b»'"`,
	`mysql -e "CREATE USER me IDENTIFIED BY '«pw»'"`,
	`python -c "connect(password='«a b»')"`,
	`python -c 'token = "«abc»"'`,
	`ssh host "TOKEN=«abc» deploy"`,
	`echo "it's"; TOKEN='«a b»' run`,
	"# it's\nTOKEN='«a b»' run",
	"cat >c.yml <<E\npassword: «abc»\nport: 1\nE",
	"use «ghp_0123456789abcdefghij» «sk-ant-api03-Abcdefghijkl» «AKIAIOSFODNN7EXAMPLE»",
	"use «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln» now",
	"echo '-----BEGIN RSA PRIVATE KEY-----«\nMIIE\n»-----END RSA PRIVATE KEY-----' >k",
	`TOKEN="«never closed»`,

	"echo hi",
	"git commit -m 'fix the token parser' --author me",
	"mkdir -p a/b && ssh -p 22 git@example.com",
	"mysql -p db",
	"docker login --password-stdin -u me",
	"tool --token-file /run/t --max-tokens 5 --sort-key name --no-password db",
	`TOKEN=$OTHER PASSWORD="${PW}" KEY=$(cat k) run --token "$T"`,
	"echo $TOKEN | docker login --password-stdin",
	"TOKEN= run",
	`grep "password=" file`,
	"PWD=/tmp SSH_AUTH_SOCK=/s npm_config_registry_url=x run",
	"curl http://localhost:3000/@me ssh://git@example.com:22/r",
	"pass show web; grep -r password src",
	"pip install sk-learn-contrib-extras",
}

func unmarked(marked string) string { return strings.NewReplacer("«", "", "»", "").Replace(marked) }

func TestRedact(t *testing.T) {
	t.Parallel()
	for _, marked := range secretCases {
		pieces := strings.Split(marked, "«")
		for i := 1; i < len(pieces); i++ {
			_, pieces[i], _ = strings.Cut(pieces[i], "»")
		}
		if got, want := Redact(unmarked(marked)), strings.Join(pieces, hidden); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}
