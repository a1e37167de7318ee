<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Production;

use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Proxy;

final class FpmTest extends ProductionTestCase
{
    private const SIGCONT = 18;
    private const SIGSTOP = 19;

    private const ASK = 'echo ask($builder->build()->connect($keyspace), $_GET["q"]);';

    public function testLaterRequestsConnectAndPrepareWithoutTrafficOrNewSockets(): void
    {
        $proxy = new Proxy();
        $fpm = self::fpmBehind($proxy);
        $code = '$builder->withConnectionHeartbeatInterval(0)->build()->connect($keyspace)->prepare(ECHO_TEXT); echo 1;';
        $traffic = static fn() => array_map($proxy->requests(...), range(0, 15));
        self::assertSame('on1', $fpm->run('echo opcache_get_status() ? "on" : "off";') . $fpm->run($code));
        [$worker] = $fpm->workers();
        [$before, $descriptors, $kibibytes] = [$traffic(), $worker->descriptors(), $worker->kibibytes()];

        for ($served = 0, $request = 0; $request < 5000; ++$request) {
            $served += (int) $fpm->run($code);
        }

        self::assertSame(5000, $served);
        self::assertSame($before, $traffic());
        Expect::eventually(static fn() => $worker->descriptors() <= $descriptors, 'the last request has closed');
        self::assertLessThan(256, $worker->kibibytes() - $kibibytes);
    }

    public function testKeyspacesShareOneControlConnectionAndNoRequestSeesAnothersUse(): void
    {
        $table = self::createTable('k int PRIMARY KEY');
        $proxy = new Proxy();
        $fpm = self::fpmBehind($proxy);

        $fpm->run(
            '$builder->build()->connect("system_schema"); $builder->build()->connect($keyspace)->execute("USE system");',
        );

        self::assertSame(
            '0',
            $fpm->run("echo count(\$builder->build()->connect(\$keyspace)->execute('SELECT * FROM {$table}'));"),
        );
        self::assertCount(1, $proxy->requests(Proxy::REGISTER), 'Only a control connection registers for events');
        self::assertCount(4, $proxy->requests(Proxy::STARTUP));
    }

    public function testAnIdleWorkerSendsHeartbeatsAndUsesNextToNoCpu(): void
    {
        $proxy = new Proxy();
        $fpm = self::fpmBehind($proxy);
        $fpm->run('$builder->withConnectionHeartbeatInterval(1)->build()->connect($keyspace);');
        $probed = static fn() => array_unique(array_column($proxy->requests(Proxy::OPTIONS), 'connection'));
        Expect::eventually(static fn() => count($probed()) === 2, 'both connections have had a heartbeat');

        $fpm->reload();
        $fpm->run(self::ASK, ['q' => '']);
        [$worker] = $fpm->workers();
        $share = static function () use ($worker) {
            $used = $worker->cpuSeconds();
            sleep(2);

            return ($worker->cpuSeconds() - $used) / 2;
        };

        Expect::eventually(static fn() => $share() < 0.001, 'it uses under 0.1% of a core', 60);
    }

    public function testAnIdleWorkerRegainsItsControlConnectionWithinAShortConnectTimeout(): void
    {
        $proxy = new Proxy();
        $fpm = self::fpmBehind($proxy);
        $connect = '$builder->withConnectTimeout(2.5)->build()->connect($keyspace)';
        $fpm->run("{$connect};");
        $discoveries = static fn() => count($proxy->requests(Proxy::QUERY, 'system.local'));
        $before = $discoveries();

        $proxy->hangUpOnAll();

        Expect::eventually(static fn() => $discoveries() > $before, 'the worker has read the topology again');
    }

    public function testAWorkerThatWasFrozenWhileItsSocketsClosedCarriesOn(): void
    {
        $table = self::createTable('k int PRIMARY KEY, n counter');
        $proxy = new Proxy();
        $fpm = self::fpmBehind($proxy);
        $code = "\$builder->build()->connect(\$keyspace)->execute('UPDATE {$table} SET n = n + 1 WHERE k = 0');";
        $fpm->run($code);
        [$worker] = $fpm->workers();

        posix_kill($worker->process, self::SIGSTOP);
        $proxy->hangUpOnAll();
        $request = $fpm->send($fpm->script($code));
        posix_kill($worker->process, self::SIGCONT);

        self::assertSame('', $request->body());
        self::assertSame(2, self::session()->execute("SELECT n FROM {$table}")[0]['n']->toInt());
    }

    public function testWorkersThatAreReplacedOrReloadedFinishTheirWritesAndExitCleanly(): void
    {
        $table = self::createTable('slow int PRIMARY KEY');
        $proxy = self::slowProxy(0.02);
        $fpm = self::fpmBehind($proxy, ['pm.max_children' => 2, 'pm.max_requests' => 3]);
        $code = "\$builder->build()->connect(\$keyspace)->executeAsync(\"INSERT INTO {$table} (slow) VALUES ({\$_GET['k']})\"); echo getmypid();";

        for ($workers = [], $k = 1; $k <= 20; ++$k) {
            $workers[$fpm->run($code, ['k' => $k])] = true;
            ($k % 10) === 0 && $fpm->reload();
        }

        self::assertGreaterThanOrEqual(8, count($workers));
        self::assertCount(20, self::session()->execute("SELECT * FROM {$table}"));
        self::assertSame([], $fpm->complaints());
    }

    public function testConnectingWhilePreloadingLeavesNothingInTheMaster(): void
    {
        $table = self::createTable('k int PRIMARY KEY');
        $proxy = new Proxy();
        $plain = self::fpmBehind($proxy, preload: '');
        $preload = "\$builder->build()->connect(\$keyspace)->executeAsync('INSERT INTO {$table} (k) VALUES (' . getmypid() . ')');";

        $fpm = self::fpmBehind($proxy, preload: $preload);

        self::assertCount(1, self::session()->execute("SELECT k FROM {$table}"));
        self::assertSame([1, $plain->master->descriptors()], [$fpm->master->threads(), $fpm->master->descriptors()]);
        self::assertSame('worker', $fpm->run(self::ASK, ['q' => 'worker']));
        $fpm->reload();
        self::assertSame('reloaded', $fpm->run(self::ASK, ['q' => 'reloaded']));
        self::assertSame([], $fpm->complaints());
    }

    public function testAConfigurationThatVariesWithEachRequestCannotExhaustSockets(): void
    {
        $proxy = new Proxy();
        $fpm = self::fpmBehind($proxy);
        $fpm->run('');
        [$worker] = $fpm->workers();
        $sockets = $worker->descriptors('socket:');

        for ($n = 0; $n < 100; ++$n) {
            self::assertSame(
                "{$n}",
                $fpm->run('$builder->withConnectTimeout(10 + $_GET["q"]);' . self::ASK, ['q' => $n]),
            );
        }

        Expect::eventually(
            static fn() => ($worker->descriptors('socket:') - $sockets) <= (16 * 2),
            '16 clusters are left',
        );
    }

    public function testAQueryTextThatVariesWithEachRequestCannotExhaustMemory(): void
    {
        $proxy = new Proxy();
        $fpm = self::fpmBehind($proxy);
        $code = <<<'PHP'
            $session = $builder->build()->connect();
            for ($n = 0; $n < 50; ++$n) $session->prepare(ECHO_TEXT . " /* {$_GET['q']} {$n} */" . str_repeat(' ', 32 << 10));
            ob_start();
            phpinfo(INFO_MODULES);
            preg_match('/Prepared Statements\D+(\d+)/', strip_tags(ob_get_clean()), $kept);
            echo $kept[1];
            PHP;

        $kept = array_map(static fn(int $q) => (int) $fpm->run($code, ['q' => $q]), range(1, 7));

        self::assertSame([50, 100, 150, 200, 250, 255, 255], $kept, 'No more than 8 MiB of text');
    }

    public function testAnAnswerThatComesLateNeverReachesTheNextRequest(): void
    {
        $proxy = self::slowProxy(0.5);
        $fpm = self::fpmBehind($proxy);
        $fpm->run(self::ASK, ['q' => '']);

        $fpm->run(
            '$builder->build()->connect($keyspace)->executeAsync(ECHO_TEXT, ["arguments" => ["slow secret"]])->get(0.01);',
        );
        $second = $fpm->run(self::ASK, ['q' => 'slow too']);

        self::assertCount(1, $proxy->requests(Proxy::EXECUTE, 'secret'));
        self::assertSame('slow too', $second);
        self::assertCount(2, $proxy->requests(Proxy::STARTUP), 'Both used the same connection');
    }

    public function testAProgramCannotPointTheLogOutsideOpenBasedir(): void
    {
        $proxy = new Proxy();
        $fpm = self::fpmBehind($proxy);

        $output = $fpm->run(<<<'PHP'
            ini_set('open_basedir', __DIR__);
            ini_set('cassandra.log_level', 'DEBUG');
            ini_set('cassandra.log', __DIR__ . '/driver.log');
            var_dump(ini_set('cassandra.log', __DIR__ . '-outside.log'));
            $builder->build()->connect();
            echo file_get_contents(__DIR__ . '/driver.log');
            PHP);

        self::assertMatchesRegularExpression('/open_basedir restriction.*bool\(false\).*connected to/s', $output);
        self::assertSame('', $fpm->run('$builder->build()->connect($keyspace); echo ini_get("cassandra.log");'));
        self::assertSame([], $fpm->complaints(), 'The next request logs at the usual level');
    }
}
