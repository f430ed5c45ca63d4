// Every secret here is made up.
#include "runner/secrets/redactor.hpp"
#include "tests/support/support.hpp"

namespace reprobox {
namespace {

struct Example {
  const char* file;  // its name gives the syntax
  const char* text;  // a secret stands between « and »
};

void expect_only_marked_parts_hidden(std::initializer_list<Example> examples) {
  for (const auto& [file, marked] : examples) {
    const std::string text = replace_all(replace_all(marked, "«", ""), "»", "");
    std::string found;
    std::size_t done = 0;
    for (const Replacement& one : Redactor().replacements(text, syntax_of_file(file, text))) {
      found += fmt::format("{}«{}»", text.substr(done, one.begin - done), one.in(text));
      done = one.end;
    }
    EXPECT_EQ(found + text.substr(done), marked) << file;
  }
}

TEST(Secrets, AreFoundInShellScripts) {
  expect_only_marked_parts_hidden({
      {"a.sh", "JWT_SECRET=«ab&cd1»\nSTRIPE_KEY=\"«x$y2»\"\nADMIN_PASSWORD=«x(y3)»\nA_PASS=«a;b|c»\r\n"},
      {"a.sh", "export db_password=«letmein»; A_TOKEN=«abcd» ./run && (B_SECRET=«efg»;./b)"},
      {"a.sh", R"(declare -x MY_PASSWORD='«it'\''s mine»' OTHER=1)"},
      {"a.sh", ": ${DB_PASSWORD:-«letmein»} \"${API_TOKEN:=«abc»}\"\nPASSWORD=${FROM_CI:-«letmein»}"},
      {"a.sh", "tool --password=«letmein» --api-key «abcdef» --Token '«abc123»' --key=«aB3xyz» -v"},
      {"a.sh", "tool --db-password \\\n  «letmein» | cat"},
      {"a.sh", "java -Ddb.password=«letmein» -Djavax.net.ssl.keyStorePassword=«changeit» -Dkey=«aB3xyz» -jar a"},
      {"a.sh", "curl -H \"Authorization: Bearer «abcdef»\" -H 'X-Api-Key: «abcdef»' -u ann:«letmein» url"},
      {"a.sh", "curl -H 'Cookie: «sid=abc; x=1»' -H 'PRIVATE-TOKEN: «abc123»' 'http://h/?key=«aB3xyz»&page=2'"},
      {"a.sh", "mysql -u root -p«letmein» db; sshpass -p «letmein» ssh -p 22 h; redis-cli -a «letmein» ping"},
      {"a.sh", "echo «letmein» | docker login --password-stdin; psql -c \"create user a password '«letme1n»'\""},
      {"a.sh", "cat >c.ini <<E\n[db]\npassword = «letmein»\nsecret = «two words»\nE\n"},
      {"a.sh", R"(curl -d "{\"password\": \"«let me in»\", \"user\": \"ann\"}")"},
      {"Dockerfile", "ENV DB_PASSWORD «letme1n»\nARG NPM_TOKEN=«abcd»"},
  });
}

TEST(Secrets, AreFoundInFilesOfSettings) {
  expect_only_marked_parts_hidden({
      {"a.ini", "API_TOKEN = «abc def»\ndb_password=«x(y)»  ; mine\nPaSsWoRd: «a.b»\n#secret = «older»\nworkers = 4"},
      {"a.ini", "\xef\xbb\xbfpassword = «letmein»\r\nuser = ann\r\n"},
      {"a.properties", "spring.datasource.password=«1234»\naws.secretAccessKey = «/aB+c»"},
      {"a.yaml", "db:\n  Password: «let me in»  # mine\n  token: '«abc123»'\n  login: {pwd: «abcd», user: ann}"},
      {"a.yaml", "env:\n  - name: DB_PASSWORD\n    value: «letmein»\n  - API_TOKEN=«abcd»\n"},
      {"a.yaml", "client_secret: |\n  «first»\n  «second»\nuser: ann\napi_keys:\n- «abc»\n- «def»\nport: 1"},
      {"a.yaml", "password: &db «letmein»\nsecret: «YWJj=»"},
      {"a.toml", "password = '''«a\nb»'''\napi-key = \"«a\\\"b»\"\npasscode = «1234»"},
      {"a.json",
       R"({"apiKey":"«abc»","auth": "«YW5uOnB3»","tokens":["«abc123»", "«def456»"],"password":«1234»,"n":1})"},
      {"a.json", "{\"name\": \"DB_PASSWORD\", \"value\": \"«abc»\",\n\"clientSecret\":\n  \"«abc»\"}"},
      {"a.xml", "<password>«a b»</password><x:ApiKey id=\"1\">\n «abc»\n</x:ApiKey><secret><![CDATA[«a<b»]]></secret>"},
      {"a.xml",
       R"(<add key="DbPassword" value="«abc»"/><db password='«abc»'/><name>a.secret</name><value>«abc»</value>)"},
      {"notes",
       "Server=x;Password=«letmein»;Database=y\nDRIVER=x;UID=ann;PWD=«letmein»;\nhost=h password=«abc» port=1"},
      {"redis.conf", "requirepass «letme1n»\nmachine h login ann password «letmein»"},
      {"notes", "//registry.example.invalid/:_authToken=«abcdef»"},
  });
}

TEST(Secrets, AreFoundInSourceCode) {
  expect_only_marked_parts_hidden({
      {"a.py", "password = \"«letmein»\"\nAPI_KEY: str = '«abc»'\nconnect(user='a', passwd=b'«abc»')"},
      {"a.py", "os.environ[\"HF_TOKEN\"] = \"«abc123»\"\nos.getenv('DB_PASSWORD', '«letme1n»')"},
      {"a.py", "run(['tool', '--password', '«abc»'])\nos.system('tool --password=«abc» -v')  # secret=«abc1»"},
      {"a.py", "CONFIG = \"\"\"\npassword = «letmein»\n\"\"\"\nget(url, auth=('ann', '«letmein»'))"},
      {"a.js", "const a = {secretKey: '«abc»', headers: {Authorization: 'Basic «YW5uOnB3»'}};"},
      {"a.c", "#define API_KEY \"«abc123»\"\nchar password[] = \"«abc»\";"},
      {"a.java", "pool.setPassword(\"«abc»\"); pool.setPassword(mine); smtp.login('ann', '«abc»')"},
      {"a.go", "password := \"«abc»\""},
      {"a.rb", "{:password => '«abc»'}"},
  });
}

TEST(Secrets, AreFoundByTheirShape) {
  // In pieces, so that no scanner takes this file for a leak.
  const std::string letters = "MadeUp0123456789MadeUp0123456789abcd";
  for (const std::string& token :
       {"ghp_" + letters, "github_pat_" + letters, "glpat-" + letters, "xoxb-" + letters, "sk-ant-" + letters,
        "sk-" + letters, "sk_live_" + letters, "hf_" + letters, "npm_" + letters, "pypi-Ag" + letters, "AIza" + letters,
        "AKIA" + to_upper(letters.substr(0, 16)), fmt::format("eyJ{0}.{0}.{0}", letters)}) {
    EXPECT_EQ(Redactor().text("got " + token + ", twice"), "got <redacted>, twice");
  }
  const std::string begin = "-----BEGIN RSA PRIVATE" + std::string(" KEY-----");
  const std::string end = replace_all(begin, "BEGIN", "END");
  EXPECT_EQ(Redactor().text(fmt::format("{0}\n{2}\nab==\n{1}", begin, end, letters)), begin + "\n<redacted>\n" + end);
  EXPECT_EQ(Redactor().text(fmt::format("{0}\\n{2}\\n{1}", begin, end, letters)), begin + "\\n<redacted>\\n" + end);
  EXPECT_EQ(Redactor().text(fmt::format("{0}\n{1}\n{1}", begin, letters)), begin + "\n<redacted>");
}

TEST(Secrets, OfKubernetesMakeTheirFilePrivate) {
  EXPECT_TRUE(has_private_content("db.yaml", "apiVersion: v1\r\nkind: Secret\r\ndata:\r\n  a: YWJj\r\n"));
  EXPECT_FALSE(has_private_content("db.yaml", "apiVersion: v1\nkind: SecretStore\n"));
}

TEST(OrdinaryCode, StaysAsItIs) {
  for (const char* file : {"a.py", "a.sh", "output"}) {
    for (const char* line : {
             "token = next(tokens)",
             "password = os.environ[\"X\"]",
             "PASSWORD=os.environ['X']",
             "api_key = os.getenv(\"API_KEY\", \"\")",
             "self.password = password",
             "secret = args.secret",
             "def login(user, password: str, token=None): connect(password=password, secret=mine)",
             "entered = read()\npassword = entered",
             "password = first + second",
             "password = input(\"Password: \") or ask('secret=', \"x\")",
             "url = 'password=' + value + '&token=%s' % t",
             "secret = f\"{prefix}-abc\"",
             "password = \"-\".join(parts)",
             "if not password: return",
             "if token == \"NUMBER\": key = \"name\"",
             "for token in tokens: print(token)",
             "fields = [\"password\", \"username\"]",
             "{\"key\": \"value1\", \"token\": \"(\", \"max_tokens\": 4096, \"eos_token\": \"</s1>\"}",
             "headers = {'Authorization': f'Bearer {token}'}",
             "kind = shown ? \"password\" : \"text\"",
             "std::vector<Token> tokens; Secret::load(path);",
             "sorted(rows, key=len); TOKEN_RE=re.compile(x)",
             "PASSWORD=$(cat f) A_TOKEN=\"$OTHER\" B_TOKEN=${C} tool --password \"$pw\" --token=$1 --password-stdin",
             "TOKENIZERS_PARALLELISM=false MAX_TOKENS=4096 USE_PASSWORD=1 PWD=/tmp/Ab3 PASSWORD_FILE=/run/pw",
             "usage: tool [--password PASSWORD] --token <token>",
             "error: the password is incorrect; invalid password: try again later",
             "File \"secrets.py\", line 3\nsecrets.py:12: KeyError: 'API_TOKEN'",
             "passwd=1:4.13+dfsg1-1 secretstorage=3.3.3=py311_0 secretstorage==3.3.3",
             "if mode == \"password\":\n    ask",
             "actions = [\"secret:List\", \"Password:\", \"x\"]; colors = {Token: \"#d8dee9\"}",
             "cat /etc/passwd; mkdir -p out; mysql -p --port=3306",
         }) {
      expect_only_marked_parts_hidden({{file, line}});
    }
  }
  expect_only_marked_parts_hidden({
      {"a.py",
       "password = hunter2\nPASSWORD = 'password'\nsecret = 42\nlayer_keys = ['layer1']\napi_key = 'OPENAI_API_KEY'"},
      {"a.yaml",
       "password: ${DB_PASSWORD}\ntoken: \"{{ vault }}\"\nsecret: *db\nsecrets:\n  db:\n    file: a\nkey: name"},
      {"a.ini", "password =\nuser = ann\nmin_password_length = 12\ncredentials = /etc/app/login.json"},
  });
}

TEST(TheMarker, LeavesAFileThatStillParses) {
  EXPECT_EQ(Redactor().text("A_PASS=abc B_PASS='abc'\ncat <<E\nit's\nsecret=abc\nE\nC_PASS=abc", Syntax::shell),
            "A_PASS='<redacted>' B_PASS='<redacted>'\ncat <<E\nit's\nsecret=<redacted>\nE\nC_PASS='<redacted>'");
  EXPECT_EQ(Redactor().text(R"({"password": 1234, "secret": "abc"})", Syntax::json),
            R"({"password": "<redacted>", "secret": "<redacted>"})");
  EXPECT_EQ(Redactor().text("<password>abc</password>", Syntax::xml), "<password>&lt;redacted&gt;</password>");
}

TEST(Variables, AreSecretByNameUnlessTheValueCannotBeOne) {
  for (const char* name : {"GITHUB_TOKEN", "my_secret_x", "PgPassword", "api_key", "AWS_CREDENTIALS", "MYSQL_PWD",
                           "SSHPASS", "SENTRY_DSN", "STRIPE_KEY", "GH_PAT", "TOKEN_2", "DB_PASS"}) {
    EXPECT_TRUE(is_secret_variable(name, "abc")) << name;
    EXPECT_FALSE(is_secret_variable(name, "false")) << name;
  }
  for (const char* name : {"PATH", "PWD", "OLDPWD", "KEYMAP", "MONKEY", "X_KEY_FILE", "TOKENIZERS_PARALLELISM",
                           "MAX_TOKENS", "TIKTOKEN_CACHE_DIR", "GIT_AUTHOR_NAME", "SSH_AUTH_SOCK"}) {
    EXPECT_FALSE(is_secret_variable(name, "abc")) << name;
  }
  EXPECT_TRUE(is_secret_variable("DB_PASSWORD", "1234"));
  EXPECT_FALSE(is_secret_variable("TOKENS_PER_BATCH", "4096"));
}

TEST(Variables, AreHarmlessOnlyIfThatIsKnown) {
  EXPECT_TRUE(is_harmless_variable("LD_PRELOAD", "libtcmalloc.so.4"));
  EXPECT_TRUE(is_harmless_variable("MAX_TOKENS", "4096"));
  EXPECT_TRUE(is_harmless_variable("ANYTHING", "false"));
  EXPECT_FALSE(is_harmless_variable("ANYTHING", "abc"));
  EXPECT_FALSE(is_harmless_variable("ACCOUNT", "123456789"));
  EXPECT_FALSE(is_harmless_variable("DB_PASSWORD", "1234"));
  EXPECT_FALSE(is_harmless_variable("CARD_PIN", "1234"));
  EXPECT_TRUE(is_harmless_variable("I_MPI_PIN", "off"));
}

}  // namespace
}  // namespace reprobox
