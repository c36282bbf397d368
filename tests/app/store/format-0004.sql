BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0004');
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('5edd4fe1-b770-4338-a193-f9b3d17853c5','1',1798214710000,1798214710000,'agent-fix');
CREATE TABLE chores (
	id VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	namespace VARCHAR NOT NULL, 
	installation_id BIGINT NOT NULL, 
	repo_id BIGINT NOT NULL, 
	number BIGINT NOT NULL, 
	failures INTEGER NOT NULL, 
	due_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE claims (
	run_id VARCHAR NOT NULL, 
	worker VARCHAR, 
	attempt INTEGER NOT NULL, 
	mishaps INTEGER NOT NULL, 
	due_at DOUBLE NOT NULL, 
	PRIMARY KEY (run_id)
);
INSERT INTO "claims" VALUES('266cf78d63a8','vm-a10bcd32',1,0,0.0);
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE deliveries (
	id VARCHAR NOT NULL, 
	received_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "deliveries" VALUES('17188405-3532-4fc9-98ac-d40621667bec',1.79821471132200360297e+09);
INSERT INTO "deliveries" VALUES('ff06d0ec-d1d5-45e5-95b3-4ebbd63bd9e8',1.79821472551149129869e+09);
INSERT INTO "deliveries" VALUES('e1bab51e-cd56-4ce6-bb08-7921fa9c1ab4',1.7982147321882708073e+09);
INSERT INTO "deliveries" VALUES('c8b8d4ab-1bce-437f-8993-c8162426632f',1.79821473247983598707e+09);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE episodes (
	namespace VARCHAR NOT NULL, 
	id VARCHAR NOT NULL, 
	forgotten BOOLEAN NOT NULL, 
	part_of VARCHAR, 
	fate VARCHAR, 
	issue BIGINT, 
	as_of DOUBLE, 
	keywords TEXT, 
	episode TEXT, 
	PRIMARY KEY (namespace, id)
);
INSERT INTO "episodes" VALUES('github-1234301066215','pull-2',0,NULL,'proposed',1,1798214701.0,'half floor
hour pars 1h30m return 3600 5400 second readm say unit combin found out cach expir earli','{"id":"pull-2","fate":"proposed","as_of":"2026-12-25T16:05:01Z","title":"half() floors","body":"`parse(\"1h30m\")` returns 3600, but an hour and a half is 5400 seconds. The README says that units can be combined. We found out when a cache expired half an hour early.\n","issue":1,"cause":"It floored.","files":["calc.py"],"tests":["tests/test_calc.py"],"diff":"diff --git a/calc.py b/calc.py\nindex e40ac94..1a02800 100644\n--- a/calc.py\n+++ b/calc.py\n@@ -1,5 +1,5 @@\n def half(n):\n-    return n // 2\n+    return n / 2\n \n \n def double(n):\ndiff --git a/tests/test_calc.py b/tests/test_calc.py\nindex 83071fe..e32d3a1 100644\n--- a/tests/test_calc.py\n+++ b/tests/test_calc.py\n@@ -4,6 +4,9 @@ import calc\n \n \n class Calc(unittest.TestCase):\n+    def test_odd(self):\n+        self.assertEqual(calc.half(3), 1.5)\n+\n     def test_even(self):\n         self.assertEqual(calc.half(4), 2)\n \n","parent":null,"commit":null,"reverted_by":null,"objection":"","feedback":["calc.py:1: Explain it."],"pull_request":2,"url":"http://127.0.0.1:47355/acme/timespan/pull/2"}');
INSERT INTO "episodes" VALUES('github-1234301066215','commit-251d78cd83de',0,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
INSERT INTO "operation_outputs" VALUES('70e02c9f3882',1,'begin','{"result":"null"}',NULL,NULL,1798214711406,1798214711443,'portable_json','agent-fix',1798214711000);
INSERT INTO "operation_outputs" VALUES('70e02c9f3882',2,'authorise','{"result":"null"}',NULL,NULL,1798214711462,1798214711561,'portable_json','agent-fix',1798214711000);
INSERT INTO "operation_outputs" VALUES('70e02c9f3882',3,'may it write','{"result":"false"}',NULL,NULL,1798214711567,1798214711589,'portable_json','agent-fix',1798214711000);
INSERT INTO "operation_outputs" VALUES('70e02c9f3882',4,'prepare','{"result":"{\"base\":\"b649fb2b0b9ddb224a4ceb4b2a0cc32306c3a385\",\"base_branch\":\"main\",\"config\":{\"workflow\":\"qa-first\",\"base_branch\":null,\"max_cost_usd\":null,\"max_daily_usd\":null,\"max_open_pull_requests\":null,\"max_revisions\":null,\"protected_paths\":[],\"allow_changed_tests\":true,\"publish\":\"always\",\"sign_off\":false,\"format\":[],\"lint\":[],\"environment\":{\"image\":null,\"python\":null,\"setup\":null,\"before_tests\":[],\"limits\":\"default\"},\"tests\":{\"runner\":\"unittest\",\"command\":null,\"report\":null,\"paths\":[],\"scope\":\"all\",\"max_affected\":2000,\"max_base_failures\":null,\"test_timeout\":120.0,\"suite_timeout\":1800.0},\"targets\":[]}}"}',NULL,NULL,1798214711595,1798214711861,'portable_json','agent-fix',1798214711000);
INSERT INTO "operation_outputs" VALUES('70e02c9f3882',5,'check first','{"result":"null"}',NULL,NULL,1798214711879,1798214711913,'portable_json','agent-fix',1798214711000);
INSERT INTO "operation_outputs" VALUES('70e02c9f3882',6,'solve','{"result":"{\"state\":\"fixed\",\"reason\":\"1 test went from red to green, with no regressions.\",\"fix\":{\"patch\":\"ZGlmZiAtLWdpdCBhL2NhbGMucHkgYi9jYWxjLnB5CmluZGV4IGU0MGFjOTQuLjFhMDI4MDAgMTAwNjQ0Ci0tLSBhL2NhbGMucHkKKysrIGIvY2FsYy5weQpAQCAtMSw1ICsxLDUgQEAKIGRlZiBoYWxmKG4pOgotICAgIHJldHVybiBuIC8vIDIKKyAgICByZXR1cm4gbiAvIDIKIAogCiBkZWYgZG91YmxlKG4pOgpkaWZmIC0tZ2l0IGEvdGVzdHMvdGVzdF9jYWxjLnB5IGIvdGVzdHMvdGVzdF9jYWxjLnB5CmluZGV4IDgzMDcxZmUuLmUzMmQzYTEgMTAwNjQ0Ci0tLSBhL3Rlc3RzL3Rlc3RfY2FsYy5weQorKysgYi90ZXN0cy90ZXN0X2NhbGMucHkKQEAgLTQsNiArNCw5IEBAIGltcG9ydCBjYWxjCiAKIAogY2xhc3MgQ2FsYyh1bml0dGVzdC5UZXN0Q2FzZSk6CisgICAgZGVmIHRlc3Rfb2RkKHNlbGYpOgorICAgICAgICBzZWxmLmFzc2VydEVxdWFsKGNhbGMuaGFsZigzKSwgMS41KQorCiAgICAgZGVmIHRlc3RfZXZlbihzZWxmKToKICAgICAgICAgc2VsZi5hc3NlcnRFcXVhbChjYWxjLmhhbGYoNCksIDIpCiAK\",\"proof\":{\"base\":\"b649fb2b0b9ddb224a4ceb4b2a0cc32306c3a385\",\"tree\":\"da1ae65ca6664f807aafc8a5ec54520793cd40ec\",\"fail_to_pass\":[{\"test\":\"tests.test_calc.Calc.test_odd\",\"message\":\"AssertionError: 1 != 1.5\",\"details\":\"  File \\\"/repo/tests/test_calc.py\\\", line 8, in test_odd\\n    self.assertEqual(calc.half(3), 1.5)\\n    ~~~~~~~~~~~~~~~~^^^^^^^^^^^^^^^^^^^\\nAssertionError: 1 != 1.5\\n\"}],\"still_passing\":2,\"already_failing\":[],\"flaky\":[],\"changed_tests\":[],\"command\":\"python -m unittest tests.test_calc.Calc.test_odd\",\"guards\":0,\"strength\":{\"executed\":[\"calc.py:2\"],\"unexecuted\":[],\"needed\":[\"calc.py:2\"],\"spare\":[],\"untried\":[]},\"notes\":[]},\"explanation\":{\"title\":\"Keep the remainder\",\"cause\":\"It floored.\",\"fix\":\"It divides.\",\"caution\":\"\",\"form\":\"\"},\"symptom\":\"1 != 1.5\",\"precedents\":[],\"criteria\":[{\"text\":\"1.5\",\"weight\":2,\"tests\":[{\"test\":\"tests.test_calc.Calc.test_odd\",\"result\":\"fixed\",\"held_back\":false}]}]},\"attempts\":[{\"who\":\"Planner\",\"what\":\"Floor.\"},{\"who\":\"Tester\",\"what\":\"Added.\"},{\"who\":\"Coder\",\"what\":\"Changed.\"},{\"who\":\"Gate\",\"what\":\"Verified. 1 test went from red to green, and 2 other tests passed as before.\"}],\"failures\":[],\"log\":\"\",\"reproduction\":\"\",\"unproven\":\"\",\"replies\":[]}"}',NULL,NULL,1798214711927,1798214723953,'portable_json','agent-fix',1798214723000);
INSERT INTO "operation_outputs" VALUES('70e02c9f3882',7,'look at the base','{"result":"{\"base\":\"b649fb2b0b9ddb224a4ceb4b2a0cc32306c3a385\",\"base_branch\":\"main\",\"config\":{\"workflow\":\"qa-first\",\"base_branch\":null,\"max_cost_usd\":null,\"max_daily_usd\":null,\"max_open_pull_requests\":null,\"max_revisions\":null,\"protected_paths\":[],\"allow_changed_tests\":true,\"publish\":\"always\",\"sign_off\":false,\"format\":[],\"lint\":[],\"environment\":{\"image\":null,\"python\":null,\"setup\":null,\"before_tests\":[],\"limits\":\"default\"},\"tests\":{\"runner\":\"unittest\",\"command\":null,\"report\":null,\"paths\":[],\"scope\":\"all\",\"max_affected\":2000,\"max_base_failures\":null,\"test_timeout\":120.0,\"suite_timeout\":1800.0},\"targets\":[]}}"}',NULL,NULL,1798214723969,1798214724172,'portable_json','agent-fix',1798214724000);
INSERT INTO "operation_outputs" VALUES('70e02c9f3882',8,'may it push','{"result":"\"always\""}',NULL,NULL,1798214724181,1798214724200,'portable_json','agent-fix',1798214724000);
INSERT INTO "operation_outputs" VALUES('70e02c9f3882',9,'push','{"result":"{\"commit\":\"838a9e930e2125c4b7a81de4761a129d077f93fc\"}"}',NULL,NULL,1798214724208,1798214724559,'portable_json','agent-fix',1798214724000);
INSERT INTO "operation_outputs" VALUES('70e02c9f3882',10,'open pull request','{"result":"{\"number\":2,\"url\":\"http://127.0.0.1:47355/acme/timespan/pull/2\"}"}',NULL,NULL,1798214724566,1798214724751,'portable_json','agent-fix',1798214724000);
INSERT INTO "operation_outputs" VALUES('70e02c9f3882',11,'check','{"result":"false"}',NULL,NULL,1798214724760,1798214724839,'portable_json','agent-fix',1798214724000);
INSERT INTO "operation_outputs" VALUES('70e02c9f3882',12,'remember','{"result":"false"}',NULL,NULL,1798214724843,1798214724951,'portable_json','agent-fix',1798214724000);
INSERT INTO "operation_outputs" VALUES('70e02c9f3882',13,'report','{"result":"false"}',NULL,NULL,1798214724955,1798214724982,'portable_json','agent-fix',1798214724000);
INSERT INTO "operation_outputs" VALUES('70e02c9f3882',14,'finish','{"result":"false"}',NULL,NULL,1798214724991,1798214725011,'portable_json','agent-fix',1798214725000);
INSERT INTO "operation_outputs" VALUES('a778a4902e56',1,'begin','{"result":"null"}',NULL,NULL,1798214725836,1798214725843,'portable_json','agent-fix',1798214725000);
INSERT INTO "operation_outputs" VALUES('a778a4902e56',2,'may it write','{"result":"false"}',NULL,NULL,1798214725847,1798214725862,'portable_json','agent-fix',1798214725000);
INSERT INTO "operation_outputs" VALUES('a778a4902e56',3,'prepare','{"result":"{\"number\":2,\"url\":\"http://127.0.0.1:47355/acme/timespan/pull/2\",\"branch\":\"agent-fix/issue-1-70e02c9f3882\",\"head\":\"838a9e930e2125c4b7a81de4761a129d077f93fc\",\"latest\":{\"base\":\"251d78cd83dedf38a246b2ae5f689bcd24de0b07\",\"base_branch\":\"main\",\"config\":{\"workflow\":\"qa-first\",\"base_branch\":null,\"max_cost_usd\":null,\"max_daily_usd\":null,\"max_open_pull_requests\":null,\"max_revisions\":null,\"protected_paths\":[],\"allow_changed_tests\":true,\"publish\":\"on-approval\",\"sign_off\":false,\"format\":[],\"lint\":[],\"environment\":{\"image\":null,\"python\":null,\"setup\":null,\"before_tests\":[],\"limits\":\"default\"},\"tests\":{\"runner\":\"unittest\",\"command\":null,\"report\":null,\"paths\":[],\"scope\":\"all\",\"max_affected\":2000,\"max_base_failures\":null,\"test_timeout\":120.0,\"suite_timeout\":1800.0},\"targets\":[]}},\"fork_point\":\"b649fb2b0b9ddb224a4ceb4b2a0cc32306c3a385\",\"earlier\":{\"patch\":\"ZGlmZiAtLWdpdCBhL2NhbGMucHkgYi9jYWxjLnB5CmluZGV4IGU0MGFjOTQuLjFhMDI4MDAgMTAwNjQ0Ci0tLSBhL2NhbGMucHkKKysrIGIvY2FsYy5weQpAQCAtMSw1ICsxLDUgQEAKIGRlZiBoYWxmKG4pOgotICAgIHJldHVybiBuIC8vIDIKKyAgICByZXR1cm4gbiAvIDIKIAogCiBkZWYgZG91YmxlKG4pOgpkaWZmIC0tZ2l0IGEvdGVzdHMvdGVzdF9jYWxjLnB5IGIvdGVzdHMvdGVzdF9jYWxjLnB5CmluZGV4IDgzMDcxZmUuLmUzMmQzYTEgMTAwNjQ0Ci0tLSBhL3Rlc3RzL3Rlc3RfY2FsYy5weQorKysgYi90ZXN0cy90ZXN0X2NhbGMucHkKQEAgLTQsNiArNCw5IEBAIGltcG9ydCBjYWxjCiAKIAogY2xhc3MgQ2FsYyh1bml0dGVzdC5UZXN0Q2FzZSk6CisgICAgZGVmIHRlc3Rfb2RkKHNlbGYpOgorICAgICAgICBzZWxmLmFzc2VydEVxdWFsKGNhbGMuaGFsZigzKSwgMS41KQorCiAgICAgZGVmIHRlc3RfZXZlbihzZWxmKToKICAgICAgICAgc2VsZi5hc3NlcnRFcXVhbChjYWxjLmhhbGYoNCksIDIpCiAK\",\"proof\":{\"base\":\"b649fb2b0b9ddb224a4ceb4b2a0cc32306c3a385\",\"tree\":\"da1ae65ca6664f807aafc8a5ec54520793cd40ec\",\"fail_to_pass\":[{\"test\":\"tests.test_calc.Calc.test_odd\",\"message\":\"AssertionError: 1 != 1.5\",\"details\":\"  File \\\"/repo/tests/test_calc.py\\\", line 8, in test_odd\\n    self.assertEqual(calc.half(3), 1.5)\\n    ~~~~~~~~~~~~~~~~^^^^^^^^^^^^^^^^^^^\\nAssertionError: 1 != 1.5\\n\"}],\"still_passing\":2,\"already_failing\":[],\"flaky\":[],\"changed_tests\":[],\"command\":\"python -m unittest tests.test_calc.Calc.test_odd\",\"guards\":0,\"strength\":{\"executed\":[\"calc.py:2\"],\"unexecuted\":[],\"needed\":[\"calc.py:2\"],\"spare\":[],\"untried\":[]},\"notes\":[]},\"explanation\":{\"title\":\"Keep the remainder\",\"cause\":\"It floored.\",\"fix\":\"It divides.\",\"caution\":\"\",\"form\":\"\"},\"symptom\":\"1 != 1.5\",\"precedents\":[],\"criteria\":[{\"text\":\"1.5\",\"weight\":2,\"tests\":[{\"test\":\"tests.test_calc.Calc.test_odd\",\"result\":\"fixed\",\"held_back\":false}]}]}}"}',NULL,NULL,1798214725867,1798214726183,'portable_json','agent-fix',1798214726000);
INSERT INTO "operation_outputs" VALUES('a778a4902e56',4,'read the feedback','{"result":"[{\"remark\":{\"author\":\"maintainer\",\"text\":\"Explain it.\",\"place\":\"calc.py:1\",\"context\":\" def half(n):\"},\"thread\":1234301066215000004}]"}',NULL,NULL,1798214726191,1798214726236,'portable_json','agent-fix',1798214726000);
INSERT INTO "operation_outputs" VALUES('a778a4902e56',5,'count','{"result":"null"}',NULL,NULL,1798214726239,1798214726249,'portable_json','agent-fix',1798214726000);
INSERT INTO "operation_outputs" VALUES('a778a4902e56',6,'solve','{"result":"{\"state\":\"fixed\",\"reason\":\"Revise\",\"fix\":{\"patch\":\"ZGlmZiAtLWdpdCBhL2NhbGMucHkgYi9jYWxjLnB5CmluZGV4IGU0MGFjOTQuLjdjOTkxNjcgMTAwNjQ0Ci0tLSBhL2NhbGMucHkKKysrIGIvY2FsYy5weQpAQCAtMSw1ICsxLDYgQEAKKyMgSGFsdmVzLgogZGVmIGhhbGYobik6Ci0gICAgcmV0dXJuIG4gLy8gMgorICAgIHJldHVybiBuIC8gMgogCiAKIGRlZiBkb3VibGUobik6CmRpZmYgLS1naXQgYS90ZXN0cy90ZXN0X2NhbGMucHkgYi90ZXN0cy90ZXN0X2NhbGMucHkKaW5kZXggODMwNzFmZS4uZTMyZDNhMSAxMDA2NDQKLS0tIGEvdGVzdHMvdGVzdF9jYWxjLnB5CisrKyBiL3Rlc3RzL3Rlc3RfY2FsYy5weQpAQCAtNCw2ICs0LDkgQEAgaW1wb3J0IGNhbGMKIAogCiBjbGFzcyBDYWxjKHVuaXR0ZXN0LlRlc3RDYXNlKToKKyAgICBkZWYgdGVzdF9vZGQoc2VsZik6CisgICAgICAgIHNlbGYuYXNzZXJ0RXF1YWwoY2FsYy5oYWxmKDMpLCAxLjUpCisKICAgICBkZWYgdGVzdF9ldmVuKHNlbGYpOgogICAgICAgICBzZWxmLmFzc2VydEVxdWFsKGNhbGMuaGFsZig0KSwgMikKIAo=\",\"proof\":{\"base\":\"b649fb2b0b9ddb224a4ceb4b2a0cc32306c3a385\",\"tree\":\"8fdde65546a25dff9a4b8a8c7cb09fe375a185ed\",\"fail_to_pass\":[{\"test\":\"tests.test_calc.Calc.test_odd\",\"message\":\"AssertionError: 1 != 1.5\",\"details\":\"  File \\\"/repo/tests/test_calc.py\\\", line 8, in test_odd\\n    self.assertEqual(calc.half(3), 1.5)\\n    ~~~~~~~~~~~~~~~~^^^^^^^^^^^^^^^^^^^\\nAssertionError: 1 != 1.5\\n\"}],\"still_passing\":2,\"already_failing\":[],\"flaky\":[],\"changed_tests\":[],\"command\":\"python -m unittest tests.test_calc.Calc.test_odd\",\"guards\":0,\"strength\":{\"executed\":[\"calc.py:3\"],\"unexecuted\":[],\"needed\":[\"calc.py:1\"],\"spare\":[],\"untried\":[]},\"notes\":[]},\"explanation\":{\"title\":\"Keep the remainder\",\"cause\":\"It floored.\",\"fix\":\"It divides.\",\"caution\":\"\",\"form\":\"\"},\"symptom\":\"1 != 1.5\",\"precedents\":[],\"criteria\":[{\"text\":\"1.5\",\"weight\":2,\"tests\":[{\"test\":\"tests.test_calc.Calc.test_odd\",\"result\":\"fixed\",\"held_back\":false}]}]},\"attempts\":[{\"who\":\"Reviser\",\"what\":\"On 1: code.\"},{\"who\":\"Coder\",\"what\":\"Changed.\"},{\"who\":\"Gate\",\"what\":\"Verified. 1 test went from red to green, and 2 other tests passed as before.\"}],\"failures\":[],\"log\":\"\",\"reproduction\":\"\",\"unproven\":\"\",\"replies\":[\"Done.\"]}"}',NULL,NULL,1798214726262,1798214731663,'portable_json','agent-fix',1798214731000);
INSERT INTO "operation_outputs" VALUES('a778a4902e56',7,'may it push','{"result":"\"on-approval\""}',NULL,NULL,1798214731675,1798214731691,'portable_json','agent-fix',1798214731000);
INSERT INTO "operation_outputs" VALUES('a778a4902e56',8,'report','{"result":"false"}',NULL,NULL,1798214731703,1798214731834,'portable_json','agent-fix',1798214731000);
INSERT INTO "operation_outputs" VALUES('a778a4902e56',9,'finish','{"result":"false"}',NULL,NULL,1798214731839,1798214731846,'portable_json','agent-fix',1798214731000);
INSERT INTO "operation_outputs" VALUES('266cf78d63a8',1,'begin','{"result":"null"}',NULL,NULL,1798214732549,1798214732556,'portable_json','agent-fix',1798214732000);
INSERT INTO "operation_outputs" VALUES('266cf78d63a8',2,'authorise','{"result":"null"}',NULL,NULL,1798214732559,1798214732571,'portable_json','agent-fix',1798214732000);
INSERT INTO "operation_outputs" VALUES('266cf78d63a8',3,'may it write','{"result":"false"}',NULL,NULL,1798214732573,1798214732582,'portable_json','agent-fix',1798214732000);
INSERT INTO "operation_outputs" VALUES('266cf78d63a8',4,'prepare','{"result":"{\"base\":\"251d78cd83dedf38a246b2ae5f689bcd24de0b07\",\"base_branch\":\"main\",\"config\":{\"workflow\":\"qa-first\",\"base_branch\":null,\"max_cost_usd\":null,\"max_daily_usd\":null,\"max_open_pull_requests\":null,\"max_revisions\":null,\"protected_paths\":[],\"allow_changed_tests\":true,\"publish\":\"on-approval\",\"sign_off\":false,\"format\":[],\"lint\":[],\"environment\":{\"image\":null,\"python\":null,\"setup\":null,\"before_tests\":[],\"limits\":\"default\"},\"tests\":{\"runner\":\"unittest\",\"command\":null,\"report\":null,\"paths\":[],\"scope\":\"all\",\"max_affected\":2000,\"max_base_failures\":null,\"test_timeout\":120.0,\"suite_timeout\":1800.0},\"targets\":[]}}"}',NULL,NULL,1798214732585,1798214732677,'portable_json','agent-fix',1798214732000);
INSERT INTO "operation_outputs" VALUES('266cf78d63a8',5,'check first','{"result":"null"}',NULL,NULL,1798214732683,1798214732696,'portable_json','agent-fix',1798214732000);
CREATE TABLE pulls (
	namespace VARCHAR NOT NULL, 
	branch VARCHAR NOT NULL, 
	run_id VARCHAR NOT NULL, 
	issue INTEGER NOT NULL, 
	base_branch VARCHAR NOT NULL, 
	state VARCHAR NOT NULL, 
	number INTEGER, 
	url VARCHAR, 
	opened_at DOUBLE NOT NULL, 
	closed_at DOUBLE, 
	fix TEXT, 
	tries TEXT DEFAULT '[]' NOT NULL, 
	PRIMARY KEY (namespace, branch)
);
INSERT INTO "pulls" VALUES('github-1234301066215','agent-fix/issue-1-70e02c9f3882','70e02c9f3882',1,'main','open',2,'http://127.0.0.1:47355/acme/timespan/pull/2',1.79821472474433112142e+09,NULL,'{"patch":"ZGlmZiAtLWdpdCBhL2NhbGMucHkgYi9jYWxjLnB5CmluZGV4IGU0MGFjOTQuLjFhMDI4MDAgMTAwNjQ0Ci0tLSBhL2NhbGMucHkKKysrIGIvY2FsYy5weQpAQCAtMSw1ICsxLDUgQEAKIGRlZiBoYWxmKG4pOgotICAgIHJldHVybiBuIC8vIDIKKyAgICByZXR1cm4gbiAvIDIKIAogCiBkZWYgZG91YmxlKG4pOgpkaWZmIC0tZ2l0IGEvdGVzdHMvdGVzdF9jYWxjLnB5IGIvdGVzdHMvdGVzdF9jYWxjLnB5CmluZGV4IDgzMDcxZmUuLmUzMmQzYTEgMTAwNjQ0Ci0tLSBhL3Rlc3RzL3Rlc3RfY2FsYy5weQorKysgYi90ZXN0cy90ZXN0X2NhbGMucHkKQEAgLTQsNiArNCw5IEBAIGltcG9ydCBjYWxjCiAKIAogY2xhc3MgQ2FsYyh1bml0dGVzdC5UZXN0Q2FzZSk6CisgICAgZGVmIHRlc3Rfb2RkKHNlbGYpOgorICAgICAgICBzZWxmLmFzc2VydEVxdWFsKGNhbGMuaGFsZigzKSwgMS41KQorCiAgICAgZGVmIHRlc3RfZXZlbihzZWxmKToKICAgICAgICAgc2VsZi5hc3NlcnRFcXVhbChjYWxjLmhhbGYoNCksIDIpCiAK","proof":{"base":"b649fb2b0b9ddb224a4ceb4b2a0cc32306c3a385","tree":"da1ae65ca6664f807aafc8a5ec54520793cd40ec","fail_to_pass":[{"test":"tests.test_calc.Calc.test_odd","message":"AssertionError: 1 != 1.5","details":"  File \"/repo/tests/test_calc.py\", line 8, in test_odd\n    self.assertEqual(calc.half(3), 1.5)\n    ~~~~~~~~~~~~~~~~^^^^^^^^^^^^^^^^^^^\nAssertionError: 1 != 1.5\n"}],"still_passing":2,"already_failing":[],"flaky":[],"changed_tests":[],"command":"python -m unittest tests.test_calc.Calc.test_odd","guards":0,"strength":{"executed":["calc.py:2"],"unexecuted":[],"needed":["calc.py:2"],"spare":[],"untried":[]},"notes":[]},"explanation":{"title":"Keep the remainder","cause":"It floored.","fix":"It divides.","caution":"","form":""},"symptom":"1 != 1.5","precedents":[],"criteria":[{"text":"1.5","weight":2,"tests":[{"test":"tests.test_calc.Calc.test_odd","result":"fixed","held_back":false}]}]}','[{"run_id": "a778a4902e56", "kind": "revision", "head": "838a9e930e2125c4b7a81de4761a129d077f93fc"}]');
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
CREATE TABLE repositories (
	namespace VARCHAR NOT NULL, 
	name VARCHAR NOT NULL, 
	installation_id BIGINT, 
	polled_at DOUBLE, 
	backfilled BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (namespace)
);
INSERT INTO "repositories" VALUES('github-1234301066215','acme/timespan',77,NULL,1);
CREATE TABLE requests (
	number INTEGER NOT NULL, 
	namespace VARCHAR NOT NULL, 
	"key" VARCHAR NOT NULL, 
	issue INTEGER NOT NULL, 
	state VARCHAR NOT NULL, 
	event TEXT, 
	due_at DOUBLE NOT NULL, 
	received_at DOUBLE NOT NULL, 
	PRIMARY KEY (number), 
	CONSTRAINT one_request_per_act UNIQUE (namespace, "key")
);
INSERT INTO "requests" VALUES(1,'github-1234301066215','review-1234301066215000003-revise',1,'done',NULL,1.79821484575146245954e+09,1.79821472551356053353e+09);
INSERT INTO "requests" VALUES(2,'github-1234301066215','comment-1234301066215000006',1,'waiting','{"kind":"revision","installation_id":77,"repo":{"id":1234301066215,"full_name":"acme/timespan"},"issue":{"number":1,"title":"half() floors","body":"`parse(\"1h30m\")` returns 3600, but an hour and a half is 5400 seconds. The README says that units can be combined. We found out when a cache expired half an hour early.\n","edited":false},"sender":"maintainer","at":"2026-12-25T16:05:31Z","needs_label":true,"guidance":"","question":"","pull":2,"review":null,"comment":"/agent-fix why?","commit":"","restarts":0}',1.79821485243104839325e+09,1.79821473219241142267e+09);
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id VARCHAR NOT NULL, 
	namespace VARCHAR NOT NULL, 
	repository VARCHAR NOT NULL, 
	issue INTEGER, 
	title TEXT NOT NULL, 
	state VARCHAR NOT NULL, 
	reason TEXT DEFAULT '' NOT NULL, 
	created_at DOUBLE NOT NULL, 
	finished_at DOUBLE, 
	request TEXT, 
	labelled_at DOUBLE, 
	awaits_twin BOOLEAN DEFAULT 0 NOT NULL, 
	dispatched BOOLEAN DEFAULT 0 NOT NULL, 
	comment_id BIGINT, 
	pull_request VARCHAR, 
	outcome TEXT, 
	kind VARCHAR DEFAULT 'fix' NOT NULL, 
	cost_usd DOUBLE DEFAULT '0' NOT NULL, 
	held TEXT, last_word TEXT, 
	PRIMARY KEY (number), 
	UNIQUE (id)
);
INSERT INTO "runs" VALUES(1,'70e02c9f3882','github-1234301066215','acme/timespan',1,'half() floors','fixed','1 test went from red to green, with no regressions.',1.79821471132935285569e+09,1.79821472499380779269e+09,'{"kind":"fix","installation_id":77,"repo":{"id":1234301066215,"full_name":"acme/timespan"},"issue":{"number":1,"title":"half() floors","body":"`parse(\"1h30m\")` returns 3600, but an hour and a half is 5400 seconds. The README says that units can be combined. We found out when a cache expired half an hour early.\n","edited":false},"sender":"maintainer","at":"2026-12-25T16:05:10Z","needs_label":true,"guidance":"","question":"","pull":null,"review":null,"comment":"","commit":"","restarts":0}',1798214710.0,0,1,1234301066215000001,'http://127.0.0.1:47355/acme/timespan/pull/2','{"state":"fixed","reason":"1 test went from red to green, with no regressions.","fix":{"patch":"ZGlmZiAtLWdpdCBhL2NhbGMucHkgYi9jYWxjLnB5CmluZGV4IGU0MGFjOTQuLjFhMDI4MDAgMTAwNjQ0Ci0tLSBhL2NhbGMucHkKKysrIGIvY2FsYy5weQpAQCAtMSw1ICsxLDUgQEAKIGRlZiBoYWxmKG4pOgotICAgIHJldHVybiBuIC8vIDIKKyAgICByZXR1cm4gbiAvIDIKIAogCiBkZWYgZG91YmxlKG4pOgpkaWZmIC0tZ2l0IGEvdGVzdHMvdGVzdF9jYWxjLnB5IGIvdGVzdHMvdGVzdF9jYWxjLnB5CmluZGV4IDgzMDcxZmUuLmUzMmQzYTEgMTAwNjQ0Ci0tLSBhL3Rlc3RzL3Rlc3RfY2FsYy5weQorKysgYi90ZXN0cy90ZXN0X2NhbGMucHkKQEAgLTQsNiArNCw5IEBAIGltcG9ydCBjYWxjCiAKIAogY2xhc3MgQ2FsYyh1bml0dGVzdC5UZXN0Q2FzZSk6CisgICAgZGVmIHRlc3Rfb2RkKHNlbGYpOgorICAgICAgICBzZWxmLmFzc2VydEVxdWFsKGNhbGMuaGFsZigzKSwgMS41KQorCiAgICAgZGVmIHRlc3RfZXZlbihzZWxmKToKICAgICAgICAgc2VsZi5hc3NlcnRFcXVhbChjYWxjLmhhbGYoNCksIDIpCiAK","proof":{"base":"b649fb2b0b9ddb224a4ceb4b2a0cc32306c3a385","tree":"da1ae65ca6664f807aafc8a5ec54520793cd40ec","fail_to_pass":[{"test":"tests.test_calc.Calc.test_odd","message":"AssertionError: 1 != 1.5","details":"  File \"/repo/tests/test_calc.py\", line 8, in test_odd\n    self.assertEqual(calc.half(3), 1.5)\n    ~~~~~~~~~~~~~~~~^^^^^^^^^^^^^^^^^^^\nAssertionError: 1 != 1.5\n"}],"still_passing":2,"already_failing":[],"flaky":[],"changed_tests":[],"command":"python -m unittest tests.test_calc.Calc.test_odd","guards":0,"strength":{"executed":["calc.py:2"],"unexecuted":[],"needed":["calc.py:2"],"spare":[],"untried":[]},"notes":[]},"explanation":{"title":"Keep the remainder","cause":"It floored.","fix":"It divides.","caution":"","form":""},"symptom":"1 != 1.5","precedents":[],"criteria":[{"text":"1.5","weight":2,"tests":[{"test":"tests.test_calc.Calc.test_odd","result":"fixed","held_back":false}]}]},"attempts":[{"who":"Planner","what":"Floor."},{"who":"Tester","what":"Added."},{"who":"Coder","what":"Changed."},{"who":"Gate","what":"Verified. 1 test went from red to green, and 2 other tests passed as before."}],"failures":[],"log":"","reproduction":"","unproven":"","replies":[]}','fix',0.0211972,NULL,'**Opened http://127.0.0.1:47355/acme/timespan/pull/2.** 1 test went from red to green, with no regressions.

---
agent-fix run 70e02c9f3882 · $0.02 in 5 calls to claude-sonnet-5-6 · 6 s');
INSERT INTO "runs" VALUES(2,'a778a4902e56','github-1234301066215','acme/timespan',1,'half() floors','fixed','Awaits approval. Revise',1.79821472579660415649e+09,1.79821473184219312669e+09,'{"kind":"revision","installation_id":77,"repo":{"id":1234301066215,"full_name":"acme/timespan"},"issue":{"number":1,"title":"half() floors","body":"`parse(\"1h30m\")` returns 3600, but an hour and a half is 5400 seconds. The README says that units can be combined. We found out when a cache expired half an hour early.\n","edited":false},"sender":"maintainer","at":"2026-12-25T16:05:25Z","needs_label":true,"guidance":"","question":"","pull":2,"review":1234301066215000003,"comment":"","commit":"","restarts":0}',1798214725.0,0,1,1234301066215000005,'http://127.0.0.1:47355/acme/timespan/pull/2','{"state":"fixed","reason":"Awaits approval. Revise","fix":{"patch":"ZGlmZiAtLWdpdCBhL2NhbGMucHkgYi9jYWxjLnB5CmluZGV4IGU0MGFjOTQuLjdjOTkxNjcgMTAwNjQ0Ci0tLSBhL2NhbGMucHkKKysrIGIvY2FsYy5weQpAQCAtMSw1ICsxLDYgQEAKKyMgSGFsdmVzLgogZGVmIGhhbGYobik6Ci0gICAgcmV0dXJuIG4gLy8gMgorICAgIHJldHVybiBuIC8gMgogCiAKIGRlZiBkb3VibGUobik6CmRpZmYgLS1naXQgYS90ZXN0cy90ZXN0X2NhbGMucHkgYi90ZXN0cy90ZXN0X2NhbGMucHkKaW5kZXggODMwNzFmZS4uZTMyZDNhMSAxMDA2NDQKLS0tIGEvdGVzdHMvdGVzdF9jYWxjLnB5CisrKyBiL3Rlc3RzL3Rlc3RfY2FsYy5weQpAQCAtNCw2ICs0LDkgQEAgaW1wb3J0IGNhbGMKIAogCiBjbGFzcyBDYWxjKHVuaXR0ZXN0LlRlc3RDYXNlKToKKyAgICBkZWYgdGVzdF9vZGQoc2VsZik6CisgICAgICAgIHNlbGYuYXNzZXJ0RXF1YWwoY2FsYy5oYWxmKDMpLCAxLjUpCisKICAgICBkZWYgdGVzdF9ldmVuKHNlbGYpOgogICAgICAgICBzZWxmLmFzc2VydEVxdWFsKGNhbGMuaGFsZig0KSwgMikKIAo=","proof":{"base":"b649fb2b0b9ddb224a4ceb4b2a0cc32306c3a385","tree":"8fdde65546a25dff9a4b8a8c7cb09fe375a185ed","fail_to_pass":[{"test":"tests.test_calc.Calc.test_odd","message":"AssertionError: 1 != 1.5","details":"  File \"/repo/tests/test_calc.py\", line 8, in test_odd\n    self.assertEqual(calc.half(3), 1.5)\n    ~~~~~~~~~~~~~~~~^^^^^^^^^^^^^^^^^^^\nAssertionError: 1 != 1.5\n"}],"still_passing":2,"already_failing":[],"flaky":[],"changed_tests":[],"command":"python -m unittest tests.test_calc.Calc.test_odd","guards":0,"strength":{"executed":["calc.py:3"],"unexecuted":[],"needed":["calc.py:1"],"spare":[],"untried":[]},"notes":[]},"explanation":{"title":"Keep the remainder","cause":"It floored.","fix":"It divides.","caution":"","form":""},"symptom":"1 != 1.5","precedents":[],"criteria":[{"text":"1.5","weight":2,"tests":[{"test":"tests.test_calc.Calc.test_odd","result":"fixed","held_back":false}]}]},"attempts":[{"who":"Reviser","what":"On 1: code."},{"who":"Coder","what":"Changed."},{"who":"Gate","what":"Verified. 1 test went from red to green, and 2 other tests passed as before."}],"failures":[],"log":"","reproduction":"","unproven":"","replies":["Done."]}','revision',0.0192567,'{"run_id":"a778a4902e56","start":{"base":"b649fb2b0b9ddb224a4ceb4b2a0cc32306c3a385","base_branch":"main","config":{"workflow":"qa-first","base_branch":null,"max_cost_usd":null,"max_daily_usd":null,"max_open_pull_requests":null,"max_revisions":null,"protected_paths":[],"allow_changed_tests":true,"publish":"on-approval","sign_off":false,"format":[],"lint":[],"environment":{"image":null,"python":null,"setup":null,"before_tests":[],"limits":"default"},"tests":{"runner":"unittest","command":null,"report":null,"paths":[],"scope":"all","max_affected":2000,"max_base_failures":null,"test_timeout":120.0,"suite_timeout":1800.0},"targets":[]}},"outcome":{"state":"fixed","reason":"Revise","fix":{"patch":"ZGlmZiAtLWdpdCBhL2NhbGMucHkgYi9jYWxjLnB5CmluZGV4IGU0MGFjOTQuLjdjOTkxNjcgMTAwNjQ0Ci0tLSBhL2NhbGMucHkKKysrIGIvY2FsYy5weQpAQCAtMSw1ICsxLDYgQEAKKyMgSGFsdmVzLgogZGVmIGhhbGYobik6Ci0gICAgcmV0dXJuIG4gLy8gMgorICAgIHJldHVybiBuIC8gMgogCiAKIGRlZiBkb3VibGUobik6CmRpZmYgLS1naXQgYS90ZXN0cy90ZXN0X2NhbGMucHkgYi90ZXN0cy90ZXN0X2NhbGMucHkKaW5kZXggODMwNzFmZS4uZTMyZDNhMSAxMDA2NDQKLS0tIGEvdGVzdHMvdGVzdF9jYWxjLnB5CisrKyBiL3Rlc3RzL3Rlc3RfY2FsYy5weQpAQCAtNCw2ICs0LDkgQEAgaW1wb3J0IGNhbGMKIAogCiBjbGFzcyBDYWxjKHVuaXR0ZXN0LlRlc3RDYXNlKToKKyAgICBkZWYgdGVzdF9vZGQoc2VsZik6CisgICAgICAgIHNlbGYuYXNzZXJ0RXF1YWwoY2FsYy5oYWxmKDMpLCAxLjUpCisKICAgICBkZWYgdGVzdF9ldmVuKHNlbGYpOgogICAgICAgICBzZWxmLmFzc2VydEVxdWFsKGNhbGMuaGFsZig0KSwgMikKIAo=","proof":{"base":"b649fb2b0b9ddb224a4ceb4b2a0cc32306c3a385","tree":"8fdde65546a25dff9a4b8a8c7cb09fe375a185ed","fail_to_pass":[{"test":"tests.test_calc.Calc.test_odd","message":"AssertionError: 1 != 1.5","details":"  File \"/repo/tests/test_calc.py\", line 8, in test_odd\n    self.assertEqual(calc.half(3), 1.5)\n    ~~~~~~~~~~~~~~~~^^^^^^^^^^^^^^^^^^^\nAssertionError: 1 != 1.5\n"}],"still_passing":2,"already_failing":[],"flaky":[],"changed_tests":[],"command":"python -m unittest tests.test_calc.Calc.test_odd","guards":0,"strength":{"executed":["calc.py:3"],"unexecuted":[],"needed":["calc.py:1"],"spare":[],"untried":[]},"notes":[]},"explanation":{"title":"Keep the remainder","cause":"It floored.","fix":"It divides.","caution":"","form":""},"symptom":"1 != 1.5","precedents":[],"criteria":[{"text":"1.5","weight":2,"tests":[{"test":"tests.test_calc.Calc.test_odd","result":"fixed","held_back":false}]}]},"attempts":[{"who":"Reviser","what":"On 1: code."},{"who":"Coder","what":"Changed."},{"who":"Gate","what":"Verified. 1 test went from red to green, and 2 other tests passed as before."}],"failures":[],"log":"","reproduction":"","unproven":"","replies":["Done."]},"branch":"agent-fix/issue-1-70e02c9f3882","pull":2,"parents":["838a9e930e2125c4b7a81de4761a129d077f93fc"],"feedback":[{"remark":{"author":"maintainer","text":"Explain it.","place":"calc.py:1","context":" def half(n):"},"thread":1234301066215000004}]}','**Proven, and waiting for approval.** Nothing has been pushed. Once it is, this code runs in your CI.

`/agent-fix approve` pushes exactly this. `/agent-fix retry` with guidance makes another, and `/agent-fix stop` discards it. Further feedback waits until then.

**Cause.** It floored.

**Fix.** It divides.

```diff
diff --git a/calc.py b/calc.py
index 1a02800..7c99167 100644
--- a/calc.py
+++ b/calc.py
@@ -1,3 +1,4 @@
+# Halves.
 def half(n):
     return n / 2
 
```

### Proof

1 test failed without the fix and passed with it, three times out of three:

- `tests.test_calc.Calc.test_odd` failed with `AssertionError: 1 != 1.5`

Those tests execute every changed statement.

2 other tests passed on b649fb2b0b and still pass.

To reproduce, on this branch:

```sh
python -m unittest tests.test_calc.Calc.test_odd
```

---
agent-fix run a778a4902e56 · $0.02 in 4 calls to claude-sonnet-5-6 · 3 s');
INSERT INTO "runs" VALUES(3,'266cf78d63a8','github-1234301066215','acme/timespan',3,'half() floors again','running','Coder: writing the fix',1.79821473248759269719e+09,NULL,'{"kind":"fix","installation_id":77,"repo":{"id":1234301066215,"full_name":"acme/timespan"},"issue":{"number":3,"title":"half() floors again","body":"`parse(\"1h30m\")` returns 3600, but an hour and a half is 5400 seconds. The README says that units can be combined. We found out when a cache expired half an hour early.\n","edited":false},"sender":"maintainer","at":"2026-12-25T16:05:32Z","needs_label":true,"guidance":"","question":"","pull":null,"review":null,"comment":"","commit":"","restarts":0}',1798214732.0,0,1,1234301066215000008,NULL,NULL,'fix',1.49779999999999982596e-02,NULL,NULL);
CREATE TABLE spending (
	day DATE NOT NULL, 
	namespace VARCHAR NOT NULL, 
	cost_usd DOUBLE NOT NULL, 
	PRIMARY KEY (day, namespace)
);
INSERT INTO "spending" VALUES('2026-12-25','github-1234301066215',0.0554319);
CREATE TABLE steps (
	number INTEGER NOT NULL, 
	run_id VARCHAR NOT NULL, 
	name VARCHAR NOT NULL, 
	cost_usd DOUBLE NOT NULL, 
	calls INTEGER NOT NULL, 
	seconds DOUBLE NOT NULL, 
	value TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	PRIMARY KEY (number), 
	CONSTRAINT one_record_per_step UNIQUE (run_id, name)
);
INSERT INTO "steps" VALUES(1,'70e02c9f3882','background',0.0,0,0.0,'{"discussion":{"comments":[],"screenshots":[],"gap":""},"recalled":{"matches":[],"lexical_only":""}}',1.79821471227453112597e+09);
INSERT INTO "steps" VALUES(2,'70e02c9f3882','briefing',0.0,0,6.17182794001564616337e-01,'{"text":"# The issue (number 1)\n\n<issue>\nhalf() floors\n\n`parse(\"1h30m\")` returns 3600, but an hour and a half is 5400 seconds. The README says that units can be combined. We found out when a cache expired half an hour early.\n</issue>\n\n# The repository\n\nTop level: .github/ calc.py requirements.txt tests/\n\nEnvironment: Python 3.13, run from source with requirements.txt, resolved as of 2026-12-25\n\nRun one test with: python -m unittest tests.test_calc.SomeTests.test_name\nMost tests are in tests/, in files named test*.py. Only methods of a TestCase are run.\nA test that takes more than 120 s fails.\n\nBefore any change, 2 tests pass, 0 are skipped and 0 fail; the whole suite takes about 0 s.\n\n# Where to look first\n\nA text search ranked these files against the issue, with the definitions that matched and their lines. It is a guess, and the cause may lie elsewhere.\n\n<files>\ncalc.py\n    half (1-2)\n    tests: tests/test_calc.py\ntests/test_calc.py\n    Calc.test_even (7-8)\n</files>"}',1.79821471782765626907e+09);
INSERT INTO "steps" VALUES(3,'70e02c9f3882','planner-1/1b52836a/1',0.0118285,1,1.02934151000226847827e-01,'{"content":[{"signature":"27c7d6c1199f2db8723c600aafbd305bbf586ea044a74ce5efef76ec4bb8e716","thinking":"","type":"thinking"},{"id":"toolu_3de106249ed7426e8f8e06eae42e5df4","input":{"decision":"fix","cause":"Floor.","approach":"Divide.","criteria":["1.5"]},"name":"submit_plan","type":"tool_use"}],"stop_reason":"tool_use","usage":{"input":0,"output":34,"cache_read":0,"cache_write_5m":453,"cache_write_1h":2589},"cost_usd":0.0118285,"model":"claude-sonnet-5-6"}',1.79821471803930354113e+09);
INSERT INTO "steps" VALUES(4,'70e02c9f3882','planner-1/1b52836a/1/1',0.0,0,5.41723999049281701445e-04,'{"output":"Accepted.","is_error":false,"patch":null}',1.7982147180495243072e+09);
INSERT INTO "steps" VALUES(5,'70e02c9f3882','planner-1',0.0,0,0.0,'{"handoff":{"decision":"fix","cause":"Floor.","approach":"Divide.","criteria":[{"text":"1.5","weight":2}],"notes":""},"seen":"Accepted.","patch":"","unformatted":null}',1.79821471805632162092e+09);
INSERT INTO "steps" VALUES(6,'70e02c9f3882','tester-1/bc70c816/1',0.0031453,1,1.51132190003409050405e-02,'{"content":[{"signature":"cd3f9761ccd492183291508d67f3e093ca64b9582f2e9bbe496c3d662f5b26f3","thinking":"","type":"thinking"},{"id":"toolu_629bc637a1fe4064bbe3d17d7f1eac40","input":{"path":"tests/test_calc.py","old":"    def test_even","new":"    def test_odd(self):\n        self.assertEqual(calc.half(3), 1.5)\n\n    def test_even"},"name":"edit","type":"tool_use"},{"id":"toolu_52776ddcf3164023af10b817fc16a7be","input":{"summary":"Added.","files":["tests/test_calc.py"],"expected_failure":"1 != 1.5","checks":[{"criterion":1,"tests":["tests.test_calc.Calc.test_odd"]}]},"name":"submit_tests","type":"tool_use"}],"stop_reason":"tool_use","usage":{"input":0,"output":106,"cache_read":2589,"cache_write_5m":627,"cache_write_1h":0},"cost_usd":0.0031453,"model":"claude-sonnet-5-6"}',1.79821471811316871639e+09);
INSERT INTO "steps" VALUES(7,'70e02c9f3882','tester-1/bc70c816/1/1',0.0,0,2.43173308001132681965e-01,'{"output":"Edited tests/test_calc.py:\n4\t\n5\t\n6\tclass Calc(unittest.TestCase):\n7\t    def test_odd(self):\n8\t        self.assertEqual(calc.half(3), 1.5)\n9\t\n10\t    def test_even(self):\n11\t        self.assertEqual(calc.half(4), 2)\n12\t\n13\t    def test_double(self):","is_error":false,"patch":"ZGlmZiAtLWdpdCBhL3Rlc3RzL3Rlc3RfY2FsYy5weSBiL3Rlc3RzL3Rlc3RfY2FsYy5weQppbmRleCA4MzA3MWZlLi5lMzJkM2ExIDEwMDY0NAotLS0gYS90ZXN0cy90ZXN0X2NhbGMucHkKKysrIGIvdGVzdHMvdGVzdF9jYWxjLnB5CkBAIC00LDYgKzQsOSBAQCBpbXBvcnQgY2FsYwogCiAKIGNsYXNzIENhbGModW5pdHRlc3QuVGVzdENhc2UpOgorICAgIGRlZiB0ZXN0X29kZChzZWxmKToKKyAgICAgICAgc2VsZi5hc3NlcnRFcXVhbChjYWxjLmhhbGYoMyksIDEuNSkKKwogICAgIGRlZiB0ZXN0X2V2ZW4oc2VsZik6CiAgICAgICAgIHNlbGYuYXNzZXJ0RXF1YWwoY2FsYy5oYWxmKDQpLCAyKQogCg=="}',1.79821471836143541335e+09);
INSERT INTO "steps" VALUES(8,'70e02c9f3882','tester-1/bc70c816/1/2',0.0,0,9.90672847998212091624e-01,'{"output":"<failures>\nFAILED tests.test_calc.Calc.test_odd\n  File \"/repo/tests/test_calc.py\", line 8, in test_odd\n    self.assertEqual(calc.half(3), 1.5)\n    ~~~~~~~~~~~~~~~~^^^^^^^^^^^^^^^^^^^\nAssertionError: 1 != 1.5\n</failures>","is_error":false,"patch":null}',1798214719.35725);
INSERT INTO "steps" VALUES(9,'70e02c9f3882','tester-1',0.0,0,0.0,'{"handoff":{"summary":"Added.","files":["tests/test_calc.py"],"expected_failure":"1 != 1.5","checks":[{"criterion":1,"tests":["tests.test_calc.Calc.test_odd"]}],"held_back":[],"existing_tests":[],"reproduced":true},"seen":"<failures>\nFAILED tests.test_calc.Calc.test_odd\n  File \"/repo/tests/test_calc.py\", line 8, in test_odd\n    self.assertEqual(calc.half(3), 1.5)\n    ~~~~~~~~~~~~~~~~^^^^^^^^^^^^^^^^^^^\nAssertionError: 1 != 1.5\n</failures>","patch":"ZGlmZiAtLWdpdCBhL3Rlc3RzL3Rlc3RfY2FsYy5weSBiL3Rlc3RzL3Rlc3RfY2FsYy5weQppbmRleCA4MzA3MWZlLi5lMzJkM2ExIDEwMDY0NAotLS0gYS90ZXN0cy90ZXN0X2NhbGMucHkKKysrIGIvdGVzdHMvdGVzdF9jYWxjLnB5CkBAIC00LDYgKzQsOSBAQCBpbXBvcnQgY2FsYwogCiAKIGNsYXNzIENhbGModW5pdHRlc3QuVGVzdENhc2UpOgorICAgIGRlZiB0ZXN0X29kZChzZWxmKToKKyAgICAgICAgc2VsZi5hc3NlcnRFcXVhbChjYWxjLmhhbGYoMyksIDEuNSkKKwogICAgIGRlZiB0ZXN0X2V2ZW4oc2VsZik6CiAgICAgICAgIHNlbGYuYXNzZXJ0RXF1YWwoY2FsYy5oYWxmKDQpLCAyKQogCg==","unformatted":null}',1.79821471937847542762e+09);
INSERT INTO "steps" VALUES(10,'70e02c9f3882','coder-1/bbd2bcdb/1',2.15280000000000028628e-03,1,1.5643311999156139791e-02,'{"content":[{"signature":"af6b73991c4bc09337fba642aeb25d149da7b78dc27bd560e2672fe048f0311f","thinking":"","type":"thinking"},{"id":"toolu_3e7c9174a0654deda56e0af7a1ff8eaa","input":{"path":"calc.py","old":"    return n // 2\n","new":"    return n / 2\n"},"name":"edit","type":"tool_use"},{"id":"toolu_d18e7bf2785940cdb7313a915860f40d","input":{"summary":"Changed.","files":["calc.py"]},"name":"submit_change","type":"tool_use"}],"stop_reason":"tool_use","usage":{"input":0,"output":57,"cache_read":2589,"cache_write_5m":426,"cache_write_1h":0},"cost_usd":0.0021528000000000003,"model":"claude-sonnet-5-6"}',1.79821471953967785837e+09);
INSERT INTO "steps" VALUES(11,'70e02c9f3882','coder-1/bbd2bcdb/1/1',0.0,0,3.87342543002887396141e-01,'{"output":"Edited calc.py:\n1\tdef half(n):\n2\t    return n / 2\n3\t\n4\t\n5\tdef double(n):\n6\t    return n * 2","is_error":false,"patch":"ZGlmZiAtLWdpdCBhL2NhbGMucHkgYi9jYWxjLnB5CmluZGV4IGU0MGFjOTQuLjFhMDI4MDAgMTAwNjQ0Ci0tLSBhL2NhbGMucHkKKysrIGIvY2FsYy5weQpAQCAtMSw1ICsxLDUgQEAKIGRlZiBoYWxmKG4pOgotICAgIHJldHVybiBuIC8vIDIKKyAgICByZXR1cm4gbiAvIDIKIAogCiBkZWYgZG91YmxlKG4pOgpkaWZmIC0tZ2l0IGEvdGVzdHMvdGVzdF9jYWxjLnB5IGIvdGVzdHMvdGVzdF9jYWxjLnB5CmluZGV4IDgzMDcxZmUuLmUzMmQzYTEgMTAwNjQ0Ci0tLSBhL3Rlc3RzL3Rlc3RfY2FsYy5weQorKysgYi90ZXN0cy90ZXN0X2NhbGMucHkKQEAgLTQsNiArNCw5IEBAIGltcG9ydCBjYWxjCiAKIAogY2xhc3MgQ2FsYyh1bml0dGVzdC5UZXN0Q2FzZSk6CisgICAgZGVmIHRlc3Rfb2RkKHNlbGYpOgorICAgICAgICBzZWxmLmFzc2VydEVxdWFsKGNhbGMuaGFsZigzKSwgMS41KQorCiAgICAgZGVmIHRlc3RfZXZlbihzZWxmKToKICAgICAgICAgc2VsZi5hc3NlcnRFcXVhbChjYWxjLmhhbGYoNCksIDIpCiAK"}',1.79821471994338130955e+09);
INSERT INTO "steps" VALUES(12,'70e02c9f3882','coder-1/bbd2bcdb/1/2',0.0,0,2.10150426999462069943e-01,'{"output":"Accepted.","is_error":false,"patch":null}',1.79821472016266083711e+09);
INSERT INTO "steps" VALUES(13,'70e02c9f3882','coder-1',0.0,0,0.0,'{"handoff":{"summary":"Changed.","files":["calc.py"],"wrong_test":""},"seen":"Accepted.","patch":"ZGlmZiAtLWdpdCBhL2NhbGMucHkgYi9jYWxjLnB5CmluZGV4IGU0MGFjOTQuLjFhMDI4MDAgMTAwNjQ0Ci0tLSBhL2NhbGMucHkKKysrIGIvY2FsYy5weQpAQCAtMSw1ICsxLDUgQEAKIGRlZiBoYWxmKG4pOgotICAgIHJldHVybiBuIC8vIDIKKyAgICByZXR1cm4gbiAvIDIKIAogCiBkZWYgZG91YmxlKG4pOgpkaWZmIC0tZ2l0IGEvdGVzdHMvdGVzdF9jYWxjLnB5IGIvdGVzdHMvdGVzdF9jYWxjLnB5CmluZGV4IDgzMDcxZmUuLmUzMmQzYTEgMTAwNjQ0Ci0tLSBhL3Rlc3RzL3Rlc3RfY2FsYy5weQorKysgYi90ZXN0cy90ZXN0X2NhbGMucHkKQEAgLTQsNiArNCw5IEBAIGltcG9ydCBjYWxjCiAKIAogY2xhc3MgQ2FsYyh1bml0dGVzdC5UZXN0Q2FzZSk6CisgICAgZGVmIHRlc3Rfb2RkKHNlbGYpOgorICAgICAgICBzZWxmLmFzc2VydEVxdWFsKGNhbGMuaGFsZigzKSwgMS41KQorCiAgICAgZGVmIHRlc3RfZXZlbihzZWxmKToKICAgICAgICAgc2VsZi5hc3NlcnRFcXVhbChjYWxjLmhhbGYoNCksIDIpCiAK","unformatted":null}',1.7982147201920945644e+09);
INSERT INTO "steps" VALUES(14,'70e02c9f3882','gate/da1ae65ca6664f807aafc8a5ec54520793cd40ec',0.0,0,3.41194394900230690836e+00,'{"verdict":"verified","reason":"1 test went from red to green, and 2 other tests passed as before.","fail_to_pass":["tests.test_calc.Calc.test_odd"],"regressions":[],"flaky":[],"changed_tests":[],"failures":[],"proof":{"base":"b649fb2b0b9ddb224a4ceb4b2a0cc32306c3a385","tree":"da1ae65ca6664f807aafc8a5ec54520793cd40ec","fail_to_pass":[{"test":"tests.test_calc.Calc.test_odd","message":"AssertionError: 1 != 1.5","details":"  File \"/repo/tests/test_calc.py\", line 8, in test_odd\n    self.assertEqual(calc.half(3), 1.5)\n    ~~~~~~~~~~~~~~~~^^^^^^^^^^^^^^^^^^^\nAssertionError: 1 != 1.5\n"}],"still_passing":2,"already_failing":[],"flaky":[],"changed_tests":[],"command":"python -m unittest tests.test_calc.Calc.test_odd","guards":0,"strength":{"executed":["calc.py:2"],"unexecuted":[],"needed":["calc.py:2"],"spare":[],"untried":[]},"notes":[]},"watched":{"tests.test_calc.Calc.test_odd":"fixed"}}',1.79821472364529943467e+09);
INSERT INTO "steps" VALUES(15,'70e02c9f3882','critic-1/f0ad4ea7/1',0.0022003,1,2.44215720013016834855e-02,'{"content":[{"signature":"5b808529fc60def9055af3815ccc236b1e8b7f4716502f37b04a5785ea954fca","thinking":"","type":"thinking"},{"id":"toolu_d8590e30911447608dd427a3efbc042f","input":{"decision":"approve","reason":"Right."},"name":"submit_review","type":"tool_use"}],"stop_reason":"tool_use","usage":{"input":0,"output":25,"cache_read":2589,"cache_write_5m":573,"cache_write_1h":0},"cost_usd":0.0022003,"model":"claude-sonnet-5-6"}',1.79821472377531051635e+09);
INSERT INTO "steps" VALUES(16,'70e02c9f3882','critic-1/f0ad4ea7/1/1',0.0,0,3.86472998798126354813e-04,'{"output":"Accepted.","is_error":false,"patch":null}',1.79821472378412532807e+09);
INSERT INTO "steps" VALUES(17,'70e02c9f3882','critic-1',0.0,0,0.0,'{"handoff":{"decision":"approve","reason":"Right.","reservation":""},"seen":"Accepted.","patch":"ZGlmZiAtLWdpdCBhL2NhbGMucHkgYi9jYWxjLnB5CmluZGV4IGU0MGFjOTQuLjFhMDI4MDAgMTAwNjQ0Ci0tLSBhL2NhbGMucHkKKysrIGIvY2FsYy5weQpAQCAtMSw1ICsxLDUgQEAKIGRlZiBoYWxmKG4pOgotICAgIHJldHVybiBuIC8vIDIKKyAgICByZXR1cm4gbiAvIDIKIAogCiBkZWYgZG91YmxlKG4pOgpkaWZmIC0tZ2l0IGEvdGVzdHMvdGVzdF9jYWxjLnB5IGIvdGVzdHMvdGVzdF9jYWxjLnB5CmluZGV4IDgzMDcxZmUuLmUzMmQzYTEgMTAwNjQ0Ci0tLSBhL3Rlc3RzL3Rlc3RfY2FsYy5weQorKysgYi90ZXN0cy90ZXN0X2NhbGMucHkKQEAgLTQsNiArNCw5IEBAIGltcG9ydCBjYWxjCiAKIAogY2xhc3MgQ2FsYyh1bml0dGVzdC5UZXN0Q2FzZSk6CisgICAgZGVmIHRlc3Rfb2RkKHNlbGYpOgorICAgICAgICBzZWxmLmFzc2VydEVxdWFsKGNhbGMuaGFsZigzKSwgMS41KQorCiAgICAgZGVmIHRlc3RfZXZlbihzZWxmKToKICAgICAgICAgc2VsZi5hc3NlcnRFcXVhbChjYWxjLmhhbGYoNCksIDIpCiAK","unformatted":null}',1.79821472378819870946e+09);
INSERT INTO "steps" VALUES(18,'70e02c9f3882','explainer-1/91729005/1',0.0018703,1,1.79640850001305807381e-02,'{"content":[{"signature":"ad730f9bb8cd505c97da395b2574d9e7f4fbc3299540217c2fd57493b4ab87bf","thinking":"","type":"thinking"},{"id":"toolu_c446248435cb4eab979818f66fa4d059","input":{"title":"Keep the remainder","cause":"It floored.","fix":"It divides."},"name":"submit_explanation","type":"tool_use"}],"stop_reason":"tool_use","usage":{"input":0,"output":35,"cache_read":2589,"cache_write_5m":401,"cache_write_1h":0},"cost_usd":0.0018703,"model":"claude-sonnet-5-6"}',1.79821472387355947497e+09);
INSERT INTO "steps" VALUES(19,'70e02c9f3882','explainer-1/91729005/1/1',0.0,0,3.61422499918262474238e-03,'{"output":"Accepted.","is_error":false,"patch":null}',1.79821472388464164739e+09);
INSERT INTO "steps" VALUES(20,'70e02c9f3882','explainer-1',0.0,0,0.0,'{"handoff":{"title":"Keep the remainder","cause":"It floored.","fix":"It divides.","caution":"","form":""},"seen":"Accepted.","patch":"ZGlmZiAtLWdpdCBhL2NhbGMucHkgYi9jYWxjLnB5CmluZGV4IGU0MGFjOTQuLjFhMDI4MDAgMTAwNjQ0Ci0tLSBhL2NhbGMucHkKKysrIGIvY2FsYy5weQpAQCAtMSw1ICsxLDUgQEAKIGRlZiBoYWxmKG4pOgotICAgIHJldHVybiBuIC8vIDIKKyAgICByZXR1cm4gbiAvIDIKIAogCiBkZWYgZG91YmxlKG4pOgpkaWZmIC0tZ2l0IGEvdGVzdHMvdGVzdF9jYWxjLnB5IGIvdGVzdHMvdGVzdF9jYWxjLnB5CmluZGV4IDgzMDcxZmUuLmUzMmQzYTEgMTAwNjQ0Ci0tLSBhL3Rlc3RzL3Rlc3RfY2FsYy5weQorKysgYi90ZXN0cy90ZXN0X2NhbGMucHkKQEAgLTQsNiArNCw5IEBAIGltcG9ydCBjYWxjCiAKIAogY2xhc3MgQ2FsYyh1bml0dGVzdC5UZXN0Q2FzZSk6CisgICAgZGVmIHRlc3Rfb2RkKHNlbGYpOgorICAgICAgICBzZWxmLmFzc2VydEVxdWFsKGNhbGMuaGFsZigzKSwgMS41KQorCiAgICAgZGVmIHRlc3RfZXZlbihzZWxmKToKICAgICAgICAgc2VsZi5hc3NlcnRFcXVhbChjYWxjLmhhbGYoNCksIDIpCiAK","unformatted":null}',1.79821472389454460136e+09);
INSERT INTO "steps" VALUES(21,'a778a4902e56','background',0.0,0,0.0,'{"discussion":{"comments":[],"screenshots":[],"gap":""},"recalled":{"matches":[],"lexical_only":"embeddings are turned off"}}',1.79821472708048367503e+09);
INSERT INTO "steps" VALUES(22,'a778a4902e56','briefing',0.0,0,1.38733299001614795997e-01,'{"text":"# The issue (number 1)\n\n<issue>\nhalf() floors\n\n`parse(\"1h30m\")` returns 3600, but an hour and a half is 5400 seconds. The README says that units can be combined. We found out when a cache expired half an hour early.\n</issue>\n\n# The repository\n\nTop level: .github/ calc.py requirements.txt tests/\n\nEnvironment: Python 3.13, run from source with requirements.txt, resolved as of 2026-12-25\n\nRun one test with: python -m unittest tests.test_calc.SomeTests.test_name\nMost tests are in tests/, in files named test*.py. Only methods of a TestCase are run.\nA test that takes more than 120 s fails.\n\nBefore any change, 2 tests pass, 0 are skipped and 0 fail; the whole suite takes about 0 s.\n\n# Where to look first\n\nA text search ranked these files against the issue, with the definitions that matched and their lines. It is a guess, and the cause may lie elsewhere.\n\n<files>\ncalc.py\n    half (1-2)\n    tests: tests/test_calc.py\ntests/test_calc.py\n    Calc.test_even (7-8)\n</files>\n\n# The pull request\n\nThe team''s fix for this issue is an open pull request, and the workspace starts from it. Any commits that people have added to it are theirs, and stay. \"The base\" and \"before the fix\" still mean the code without the pull request. This is how it is described:\n\n<description>\nKeep the remainder\n\nCause: It floored.\n\nFix: It divides.\n</description>\n\nThese tests prove it, and must go on failing on the base and passing with the fix, unless the feedback asks to rename or remove one:\n\n<proving_tests>\ntests.test_calc.Calc.test_odd\n</proving_tests>\n\n# The feedback\n\nThis run answers the feedback below. What a maintainer asks for here is part of the job, even where it goes beyond the issue or differs from it, and is not an unrelated change. A Reviser first decides which pieces call for a change and which only for a reply. A Critic who blocks the revision leaves the pull request as it was.\n\n1. From maintainer:\n<context>\ncalc.py:1\n def half(n):\n</context>\n<feedback>\nExplain it.\n</feedback>"}',1.79821472754374957082e+09);
INSERT INTO "steps" VALUES(23,'a778a4902e56','reviser-1/238e1a94/1',0.012953,1,2.0678125001722946763e-02,'{"content":[{"signature":"9ab2e7d5684fefa1ff1c4669778933eb34d5e6d4048ca4cea31f47588dd8b96e","thinking":"","type":"thinking"},{"id":"toolu_e38a9e9d1e7c4d01ac5beb2017d3d898","input":{"actions":["code"],"replies":["On 1: code."]},"name":"submit_triage","type":"tool_use"}],"stop_reason":"tool_use","usage":{"input":0,"output":26,"cache_read":0,"cache_write_5m":514,"cache_write_1h":2852},"cost_usd":0.012953,"model":"claude-sonnet-5-6"}',1.79821472767840957645e+09);
INSERT INTO "steps" VALUES(24,'a778a4902e56','reviser-1/238e1a94/1/1',0.0,0,7.44083001336548477411e-04,'{"output":"Accepted.","is_error":false,"patch":null}',1.79821472768739891055e+09);
INSERT INTO "steps" VALUES(25,'a778a4902e56','reviser-1',0.0,0,0.0,'{"handoff":{"actions":["code"],"replies":["On 1: code."],"notes":"","retired_tests":[]},"seen":"Accepted.","patch":"ZGlmZiAtLWdpdCBhL2NhbGMucHkgYi9jYWxjLnB5CmluZGV4IGU0MGFjOTQuLjFhMDI4MDAgMTAwNjQ0Ci0tLSBhL2NhbGMucHkKKysrIGIvY2FsYy5weQpAQCAtMSw1ICsxLDUgQEAKIGRlZiBoYWxmKG4pOgotICAgIHJldHVybiBuIC8vIDIKKyAgICByZXR1cm4gbiAvIDIKIAogCiBkZWYgZG91YmxlKG4pOgpkaWZmIC0tZ2l0IGEvdGVzdHMvdGVzdF9jYWxjLnB5IGIvdGVzdHMvdGVzdF9jYWxjLnB5CmluZGV4IDgzMDcxZmUuLmUzMmQzYTEgMTAwNjQ0Ci0tLSBhL3Rlc3RzL3Rlc3RfY2FsYy5weQorKysgYi90ZXN0cy90ZXN0X2NhbGMucHkKQEAgLTQsNiArNCw5IEBAIGltcG9ydCBjYWxjCiAKIAogY2xhc3MgQ2FsYyh1bml0dGVzdC5UZXN0Q2FzZSk6CisgICAgZGVmIHRlc3Rfb2RkKHNlbGYpOgorICAgICAgICBzZWxmLmFzc2VydEVxdWFsKGNhbGMuaGFsZigzKSwgMS41KQorCiAgICAgZGVmIHRlc3RfZXZlbihzZWxmKToKICAgICAgICAgc2VsZi5hc3NlcnRFcXVhbChjYWxjLmhhbGYoNCksIDIpCiAK","unformatted":null}',1.79821472770044374464e+09);
INSERT INTO "steps" VALUES(26,'a778a4902e56','coder-1/6d5d9136/1',1.92290000000000017334e-03,1,0.041105129999778,'{"content":[{"signature":"d9068b0c90264929db304ef2882ead8d5e955eea3d03a033c11151cfe2941bac","thinking":"","type":"thinking"},{"id":"toolu_a48ae8ab72694cf99dafaa631775d1cd","input":{"command":"sed -i ''1i # Halves.'' calc.py"},"name":"shell","type":"tool_use"},{"id":"toolu_d39a0dd6010740fbbbc35363cf6b9325","input":{"summary":"Changed.","files":["calc.py"]},"name":"submit_change","type":"tool_use"}],"stop_reason":"tool_use","usage":{"input":0,"output":49,"cache_read":2852,"cache_write_5m":345,"cache_write_1h":0},"cost_usd":0.0019229000000000002,"model":"claude-sonnet-5-6"}',1.79821472796185493465e+09);
INSERT INTO "steps" VALUES(27,'a778a4902e56','coder-1/6d5d9136/1/1',0.0,0,5.22213751999515807256e-01,'{"output":"(no output)","is_error":false,"patch":"ZGlmZiAtLWdpdCBhL2NhbGMucHkgYi9jYWxjLnB5CmluZGV4IGU0MGFjOTQuLjdjOTkxNjcgMTAwNjQ0Ci0tLSBhL2NhbGMucHkKKysrIGIvY2FsYy5weQpAQCAtMSw1ICsxLDYgQEAKKyMgSGFsdmVzLgogZGVmIGhhbGYobik6Ci0gICAgcmV0dXJuIG4gLy8gMgorICAgIHJldHVybiBuIC8gMgogCiAKIGRlZiBkb3VibGUobik6CmRpZmYgLS1naXQgYS90ZXN0cy90ZXN0X2NhbGMucHkgYi90ZXN0cy90ZXN0X2NhbGMucHkKaW5kZXggODMwNzFmZS4uZTMyZDNhMSAxMDA2NDQKLS0tIGEvdGVzdHMvdGVzdF9jYWxjLnB5CisrKyBiL3Rlc3RzL3Rlc3RfY2FsYy5weQpAQCAtNCw2ICs0LDkgQEAgaW1wb3J0IGNhbGMKIAogCiBjbGFzcyBDYWxjKHVuaXR0ZXN0LlRlc3RDYXNlKToKKyAgICBkZWYgdGVzdF9vZGQoc2VsZik6CisgICAgICAgIHNlbGYuYXNzZXJ0RXF1YWwoY2FsYy5oYWxmKDMpLCAxLjUpCisKICAgICBkZWYgdGVzdF9ldmVuKHNlbGYpOgogICAgICAgICBzZWxmLmFzc2VydEVxdWFsKGNhbGMuaGFsZig0KSwgMikKIAo="}',1.79821472850365161899e+09);
INSERT INTO "steps" VALUES(28,'a778a4902e56','coder-1/6d5d9136/1/2',0.0,0,2.10163259998807916417e-01,'{"output":"Accepted.","is_error":false,"patch":null}',1.79821472872204113011e+09);
INSERT INTO "steps" VALUES(29,'a778a4902e56','coder-1',0.0,0,0.0,'{"handoff":{"summary":"Changed.","files":["calc.py"],"wrong_test":""},"seen":"Accepted.","patch":"ZGlmZiAtLWdpdCBhL2NhbGMucHkgYi9jYWxjLnB5CmluZGV4IGU0MGFjOTQuLjdjOTkxNjcgMTAwNjQ0Ci0tLSBhL2NhbGMucHkKKysrIGIvY2FsYy5weQpAQCAtMSw1ICsxLDYgQEAKKyMgSGFsdmVzLgogZGVmIGhhbGYobik6Ci0gICAgcmV0dXJuIG4gLy8gMgorICAgIHJldHVybiBuIC8gMgogCiAKIGRlZiBkb3VibGUobik6CmRpZmYgLS1naXQgYS90ZXN0cy90ZXN0X2NhbGMucHkgYi90ZXN0cy90ZXN0X2NhbGMucHkKaW5kZXggODMwNzFmZS4uZTMyZDNhMSAxMDA2NDQKLS0tIGEvdGVzdHMvdGVzdF9jYWxjLnB5CisrKyBiL3Rlc3RzL3Rlc3RfY2FsYy5weQpAQCAtNCw2ICs0LDkgQEAgaW1wb3J0IGNhbGMKIAogCiBjbGFzcyBDYWxjKHVuaXR0ZXN0LlRlc3RDYXNlKToKKyAgICBkZWYgdGVzdF9vZGQoc2VsZik6CisgICAgICAgIHNlbGYuYXNzZXJ0RXF1YWwoY2FsYy5oYWxmKDMpLCAxLjUpCisKICAgICBkZWYgdGVzdF9ldmVuKHNlbGYpOgogICAgICAgICBzZWxmLmFzc2VydEVxdWFsKGNhbGMuaGFsZig0KSwgMikKIAo=","unformatted":null}',1.79821472876382946973e+09);
INSERT INTO "steps" VALUES(30,'a778a4902e56','gate/8fdde65546a25dff9a4b8a8c7cb09fe375a185ed',0.0,0,2.47281189500063192099e+00,'{"verdict":"verified","reason":"1 test went from red to green, and 2 other tests passed as before.","fail_to_pass":["tests.test_calc.Calc.test_odd"],"regressions":[],"flaky":[],"changed_tests":[],"failures":[],"proof":{"base":"b649fb2b0b9ddb224a4ceb4b2a0cc32306c3a385","tree":"8fdde65546a25dff9a4b8a8c7cb09fe375a185ed","fail_to_pass":[{"test":"tests.test_calc.Calc.test_odd","message":"AssertionError: 1 != 1.5","details":"  File \"/repo/tests/test_calc.py\", line 8, in test_odd\n    self.assertEqual(calc.half(3), 1.5)\n    ~~~~~~~~~~~~~~~~^^^^^^^^^^^^^^^^^^^\nAssertionError: 1 != 1.5\n"}],"still_passing":2,"already_failing":[],"flaky":[],"changed_tests":[],"command":"python -m unittest tests.test_calc.Calc.test_odd","guards":0,"strength":{"executed":["calc.py:3"],"unexecuted":[],"needed":["calc.py:1"],"spare":[],"untried":[]},"notes":[]},"watched":{}}',1.79821473132249402999e+09);
INSERT INTO "steps" VALUES(31,'a778a4902e56','critic-1/2a8fb1fd/1',0.0022604,1,1.6609489000984467566e-02,'{"content":[{"signature":"26ea148606a1260e3d660a6f04977faf77bf7fa49ed2d7a4483f618ce9963e36","thinking":"","type":"thinking"},{"id":"toolu_c09c312c7e5d4202acbf4e4c25a02e94","input":{"decision":"approve","reason":"Right."},"name":"submit_review","type":"tool_use"}],"stop_reason":"tool_use","usage":{"input":0,"output":25,"cache_read":2852,"cache_write_5m":576,"cache_write_1h":0},"cost_usd":0.0022604,"model":"claude-sonnet-5-6"}',1.79821473141534709933e+09);
INSERT INTO "steps" VALUES(32,'a778a4902e56','critic-1/2a8fb1fd/1/1',0.0,0,1.64368000696413218975e-04,'{"output":"Accepted.","is_error":false,"patch":null}',1.79821473141876626011e+09);
INSERT INTO "steps" VALUES(33,'a778a4902e56','critic-1',0.0,0,0.0,'{"handoff":{"decision":"approve","reason":"Right.","reservation":""},"seen":"Accepted.","patch":"ZGlmZiAtLWdpdCBhL2NhbGMucHkgYi9jYWxjLnB5CmluZGV4IGU0MGFjOTQuLjdjOTkxNjcgMTAwNjQ0Ci0tLSBhL2NhbGMucHkKKysrIGIvY2FsYy5weQpAQCAtMSw1ICsxLDYgQEAKKyMgSGFsdmVzLgogZGVmIGhhbGYobik6Ci0gICAgcmV0dXJuIG4gLy8gMgorICAgIHJldHVybiBuIC8gMgogCiAKIGRlZiBkb3VibGUobik6CmRpZmYgLS1naXQgYS90ZXN0cy90ZXN0X2NhbGMucHkgYi90ZXN0cy90ZXN0X2NhbGMucHkKaW5kZXggODMwNzFmZS4uZTMyZDNhMSAxMDA2NDQKLS0tIGEvdGVzdHMvdGVzdF9jYWxjLnB5CisrKyBiL3Rlc3RzL3Rlc3RfY2FsYy5weQpAQCAtNCw2ICs0LDkgQEAgaW1wb3J0IGNhbGMKIAogCiBjbGFzcyBDYWxjKHVuaXR0ZXN0LlRlc3RDYXNlKToKKyAgICBkZWYgdGVzdF9vZGQoc2VsZik6CisgICAgICAgIHNlbGYuYXNzZXJ0RXF1YWwoY2FsYy5oYWxmKDMpLCAxLjUpCisKICAgICBkZWYgdGVzdF9ldmVuKHNlbGYpOgogICAgICAgICBzZWxmLmFzc2VydEVxdWFsKGNhbGMuaGFsZig0KSwgMikKIAo=","unformatted":null}',1.79821473142247486112e+09);
INSERT INTO "steps" VALUES(34,'a778a4902e56','responder-1/96242ba8/1',0.0021204,1,1.43991619988810271024e-02,'{"content":[{"signature":"9bd18a3706c92a9174778c88e0ab0f35ea506f570a3d439f484e0e694750a95f","thinking":"","type":"thinking"},{"id":"toolu_35e9e17a12a24aefa9c54202940e0f2d","input":{"title":"Keep the remainder","cause":"It floored.","fix":"It divides.","commit":"Revise","replies":["Done."]},"name":"submit_responses","type":"tool_use"}],"stop_reason":"tool_use","usage":{"input":0,"output":45,"cache_read":2852,"cache_write_5m":440,"cache_write_1h":0},"cost_usd":0.0021204,"model":"claude-sonnet-5-6"}',1.79821473156736660005e+09);
INSERT INTO "steps" VALUES(35,'a778a4902e56','responder-1/96242ba8/1/1',0.0,0,1.84675998752936720848e-04,'{"output":"Accepted.","is_error":false,"patch":null}',1.79821473157177758213e+09);
INSERT INTO "steps" VALUES(36,'a778a4902e56','responder-1',0.0,0,0.0,'{"handoff":{"title":"Keep the remainder","cause":"It floored.","fix":"It divides.","caution":"","form":"","commit":"Revise","replies":["Done."]},"seen":"Accepted.","patch":"ZGlmZiAtLWdpdCBhL2NhbGMucHkgYi9jYWxjLnB5CmluZGV4IGU0MGFjOTQuLjdjOTkxNjcgMTAwNjQ0Ci0tLSBhL2NhbGMucHkKKysrIGIvY2FsYy5weQpAQCAtMSw1ICsxLDYgQEAKKyMgSGFsdmVzLgogZGVmIGhhbGYobik6Ci0gICAgcmV0dXJuIG4gLy8gMgorICAgIHJldHVybiBuIC8gMgogCiAKIGRlZiBkb3VibGUobik6CmRpZmYgLS1naXQgYS90ZXN0cy90ZXN0X2NhbGMucHkgYi90ZXN0cy90ZXN0X2NhbGMucHkKaW5kZXggODMwNzFmZS4uZTMyZDNhMSAxMDA2NDQKLS0tIGEvdGVzdHMvdGVzdF9jYWxjLnB5CisrKyBiL3Rlc3RzL3Rlc3RfY2FsYy5weQpAQCAtNCw2ICs0LDkgQEAgaW1wb3J0IGNhbGMKIAogCiBjbGFzcyBDYWxjKHVuaXR0ZXN0LlRlc3RDYXNlKToKKyAgICBkZWYgdGVzdF9vZGQoc2VsZik6CisgICAgICAgIHNlbGYuYXNzZXJ0RXF1YWwoY2FsYy5oYWxmKDMpLCAxLjUpCisKICAgICBkZWYgdGVzdF9ldmVuKHNlbGYpOgogICAgICAgICBzZWxmLmFzc2VydEVxdWFsKGNhbGMuaGFsZig0KSwgMikKIAo=","unformatted":null}',1.7982147315752084255e+09);
INSERT INTO "steps" VALUES(37,'266cf78d63a8','background',0.0,0,0.0,'{"discussion":{"comments":[],"screenshots":[],"gap":""},"recalled":{"matches":[],"lexical_only":""}}',1.79821473282583284376e+09);
INSERT INTO "steps" VALUES(38,'266cf78d63a8','briefing',0.0,0,6.38002062998566543683e-01,'{"text":"# The issue (number 3)\n\n<issue>\nhalf() floors again\n\n`parse(\"1h30m\")` returns 3600, but an hour and a half is 5400 seconds. The README says that units can be combined. We found out when a cache expired half an hour early.\n</issue>\n\n# The repository\n\nTop level: .github/ calc.py requirements.txt tests/\n\nEnvironment: Python 3.13, run from source with requirements.txt, resolved as of 2026-12-25\n\nRun one test with: python -m unittest tests.test_calc.SomeTests.test_name\nMost tests are in tests/, in files named test*.py. Only methods of a TestCase are run.\nA test that takes more than 120 s fails.\n\nBefore any change, 2 tests pass, 0 are skipped and 0 fail; the whole suite takes about 0 s.\n\n# Where to look first\n\nA text search ranked these files against the issue, with the definitions that matched and their lines. It is a guess, and the cause may lie elsewhere.\n\n<files>\ncalc.py\n    half (1-2)\n    tests: tests/test_calc.py\ntests/test_calc.py\n    Calc.test_even (7-8)\n</files>"}',1.79821473377406930924e+09);
INSERT INTO "steps" VALUES(39,'266cf78d63a8','planner-1/ab22dc8b/1',0.0118325,1,2.57103039984940551221e-02,'{"content":[{"signature":"e07b0d69592638077f949c8e3af503d7c91dceb66cef59773aa1d999f698c128","thinking":"","type":"thinking"},{"id":"toolu_339d30174ce74f36ad39538e150c0fed","input":{"decision":"fix","cause":"Floor.","approach":"Divide.","criteria":["1.5"]},"name":"submit_plan","type":"tool_use"}],"stop_reason":"tool_use","usage":{"input":0,"output":34,"cache_read":0,"cache_write_5m":453,"cache_write_1h":2590},"cost_usd":0.0118325,"model":"claude-sonnet-5-6"}',1.79821473386415791508e+09);
INSERT INTO "steps" VALUES(40,'266cf78d63a8','planner-1/ab22dc8b/1/1',0.0,0,2.37223997828550636768e-04,'{"output":"Accepted.","is_error":false,"patch":null}',1.79821473386908292765e+09);
INSERT INTO "steps" VALUES(41,'266cf78d63a8','planner-1',0.0,0,0.0,'{"handoff":{"decision":"fix","cause":"Floor.","approach":"Divide.","criteria":[{"text":"1.5","weight":2}],"notes":""},"seen":"Accepted.","patch":"","unformatted":null}',1.79821473387939190866e+09);
INSERT INTO "steps" VALUES(42,'266cf78d63a8','tester-1/1eea6fe2/1',0.0031455,1,1.66771959993639029562e-02,'{"content":[{"signature":"731c9d1bc74b9a08dc377292f72a179fa1dedbdd8fac036bd026137d6a145481","thinking":"","type":"thinking"},{"id":"toolu_1ab0ec0092544c65bc7bc6dc16f3eccb","input":{"path":"tests/test_calc.py","old":"    def test_even","new":"    def test_odd(self):\n        self.assertEqual(calc.half(3), 1.5)\n\n    def test_even"},"name":"edit","type":"tool_use"},{"id":"toolu_5a43bce5099c4b76b710069fd07e192a","input":{"summary":"Added.","files":["tests/test_calc.py"],"expected_failure":"1 != 1.5","checks":[{"criterion":1,"tests":["tests.test_calc.Calc.test_odd"]}]},"name":"submit_tests","type":"tool_use"}],"stop_reason":"tool_use","usage":{"input":0,"output":106,"cache_read":2590,"cache_write_5m":627,"cache_write_1h":0},"cost_usd":0.0031455,"model":"claude-sonnet-5-6"}',1.79821473397417140008e+09);
INSERT INTO "steps" VALUES(43,'266cf78d63a8','tester-1/1eea6fe2/1/1',0.0,0,2.99581602997932350262e-01,'{"output":"Edited tests/test_calc.py:\n4\t\n5\t\n6\tclass Calc(unittest.TestCase):\n7\t    def test_odd(self):\n8\t        self.assertEqual(calc.half(3), 1.5)\n9\t\n10\t    def test_even(self):\n11\t        self.assertEqual(calc.half(4), 2)\n12\t\n13\t    def test_double(self):","is_error":false,"patch":"ZGlmZiAtLWdpdCBhL3Rlc3RzL3Rlc3RfY2FsYy5weSBiL3Rlc3RzL3Rlc3RfY2FsYy5weQppbmRleCA4MzA3MWZlLi5lMzJkM2ExIDEwMDY0NAotLS0gYS90ZXN0cy90ZXN0X2NhbGMucHkKKysrIGIvdGVzdHMvdGVzdF9jYWxjLnB5CkBAIC00LDYgKzQsOSBAQCBpbXBvcnQgY2FsYwogCiAKIGNsYXNzIENhbGModW5pdHRlc3QuVGVzdENhc2UpOgorICAgIGRlZiB0ZXN0X29kZChzZWxmKToKKyAgICAgICAgc2VsZi5hc3NlcnRFcXVhbChjYWxjLmhhbGYoMyksIDEuNSkKKwogICAgIGRlZiB0ZXN0X2V2ZW4oc2VsZik6CiAgICAgICAgIHNlbGYuYXNzZXJ0RXF1YWwoY2FsYy5oYWxmKDQpLCAyKQogCg=="}',1.79821473428327584264e+09);
INSERT INTO "steps" VALUES(44,'266cf78d63a8','tester-1/1eea6fe2/1/2',0.0,0,7.20177398001396795734e-01,'{"output":"<failures>\nFAILED tests.test_calc.Calc.test_odd\n  File \"/repo/tests/test_calc.py\", line 8, in test_odd\n    self.assertEqual(calc.half(3), 1.5)\n    ~~~~~~~~~~~~~~~~^^^^^^^^^^^^^^^^^^^\nAssertionError: 1 != 1.5\n</failures>","is_error":false,"patch":null}',1.79821473501042747495e+09);
INSERT INTO "steps" VALUES(45,'266cf78d63a8','tester-1',0.0,0,0.0,'{"handoff":{"summary":"Added.","files":["tests/test_calc.py"],"expected_failure":"1 != 1.5","checks":[{"criterion":1,"tests":["tests.test_calc.Calc.test_odd"]}],"held_back":[],"existing_tests":[],"reproduced":true},"seen":"<failures>\nFAILED tests.test_calc.Calc.test_odd\n  File \"/repo/tests/test_calc.py\", line 8, in test_odd\n    self.assertEqual(calc.half(3), 1.5)\n    ~~~~~~~~~~~~~~~~^^^^^^^^^^^^^^^^^^^\nAssertionError: 1 != 1.5\n</failures>","patch":"ZGlmZiAtLWdpdCBhL3Rlc3RzL3Rlc3RfY2FsYy5weSBiL3Rlc3RzL3Rlc3RfY2FsYy5weQppbmRleCA4MzA3MWZlLi5lMzJkM2ExIDEwMDY0NAotLS0gYS90ZXN0cy90ZXN0X2NhbGMucHkKKysrIGIvdGVzdHMvdGVzdF9jYWxjLnB5CkBAIC00LDYgKzQsOSBAQCBpbXBvcnQgY2FsYwogCiAKIGNsYXNzIENhbGModW5pdHRlc3QuVGVzdENhc2UpOgorICAgIGRlZiB0ZXN0X29kZChzZWxmKToKKyAgICAgICAgc2VsZi5hc3NlcnRFcXVhbChjYWxjLmhhbGYoMyksIDEuNSkKKwogICAgIGRlZiB0ZXN0X2V2ZW4oc2VsZik6CiAgICAgICAgIHNlbGYuYXNzZXJ0RXF1YWwoY2FsYy5oYWxmKDQpLCAyKQogCg==","unformatted":null}',1.79821473503105068209e+09);
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE turns (
	namespace VARCHAR NOT NULL, 
	turn BIGINT NOT NULL, 
	PRIMARY KEY (namespace)
);
INSERT INTO "turns" VALUES('github-1234301066215',3);
CREATE TABLE workers (
	id VARCHAR NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	timeout DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "workers" VALUES('vm-a10bcd32',1.79821473080067205426e+09,60.0);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('70e02c9f3882','{"namedArgs":{},"positionalArgs":["70e02c9f3882"]}',1798214711000);
INSERT INTO "workflow_input" VALUES('a778a4902e56','{"namedArgs":{},"positionalArgs":["a778a4902e56"]}',1798214725000);
INSERT INTO "workflow_input" VALUES('266cf78d63a8','{"namedArgs":{},"positionalArgs":["266cf78d63a8"]}',1798214732000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('70e02c9f3882','null',NULL,1798214725000);
INSERT INTO "workflow_output" VALUES('a778a4902e56','null',NULL,1798214731000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('70e02c9f3882','SUCCESS','fix_issue',NULL,NULL,NULL,NULL,NULL,NULL,'vm-a10bcd32',1798214711000,1798214725000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798214725000,'null',NULL,NULL,0,'agent-fix','ebd07b33-cc7a-430f-8ecd-a479593671b0',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('a778a4902e56','SUCCESS','fix_issue',NULL,NULL,NULL,NULL,NULL,NULL,'vm-a10bcd32',1798214725000,1798214731000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798214731000,'null',NULL,NULL,0,'agent-fix','ae49bc10-88e8-49c5-b460-03b0fd201117',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('266cf78d63a8','PENDING','fix_issue',NULL,NULL,NULL,NULL,NULL,NULL,'vm-a10bcd32',1798214732000,1798214732000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'e9bc0407-407c-44b4-bc1d-822eb2ff6ade',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'agent-fix','e9bc0407-407c-44b4-bc1d-822eb2ff6ade',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX ix_runs_state ON runs (state);
CREATE INDEX ix_runs_issue ON runs (namespace, issue);
CREATE UNIQUE INDEX one_active_run ON runs (namespace, issue) WHERE state IN ('queued', 'running');
CREATE INDEX ix_pulls_number ON pulls (namespace, number);
CREATE INDEX ix_requests_state ON requests (state);
CREATE INDEX ix_runs_listing ON runs (number, state, repository, issue);
CREATE INDEX ix_runs_ending ON runs (state, finished_at, created_at);
CREATE INDEX ix_pulls_ending ON pulls (state, closed_at);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
COMMIT;
