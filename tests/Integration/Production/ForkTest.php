<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Production;

use Cassandra\Tests\Support\Gate;
use Cassandra\Tests\Support\Proxy;

/** @requires extension pcntl */
final class ForkTest extends ProductionTestCase
{
    private const TOOLS = <<<'PHP'
        function inChild(Closure $work) {
            if (($child = pcntl_fork()) === 0) { $work(); exit; }
            pcntl_waitpid($child, $status);
            if ($status !== 0) echo "[the child ended with {$status}]";
        }
        function descriptors($kind) {
            return count(preg_grep("/{$kind}/", array_map(fn($path) => @readlink($path), glob('/proc/self/fd/*'))));
        }
        PHP;

    public function testAChildConnectsAnewWhetherOrNotItsParentHadConnected(): void
    {
        $proxy = new Proxy();

        $output = self::runBehind($proxy, self::TOOLS . <<<'PHP'
            $say = fn($word) => print ask($builder->build()->connect($keyspace), "{$word} ");
            inChild(fn() => $say('before'));
            $say('parent');
            inChild(function () use ($say) { $say('child'); inChild(fn() => $say('grandchild')); $say('child'); });
            $say('parent');
            PHP)->output();

        self::assertSame('before parent child grandchild child parent ', $output);
        self::assertCount(8, $proxy->requests(Proxy::STARTUP), 'Two connections for each process');
    }

    public function testInheritedObjectsWorkInTheChild(): void
    {
        $table = self::createTable('k int, c int, PRIMARY KEY (k, c)');

        $output = self::runBehind(new Proxy(), self::TOOLS . "\$table = '{$table}';" . <<<'PHP'
            foreach ([true, false] as $k => $persistent) {
                $cluster = $builder->withPersistentSessions($persistent)->build();
                $session = $cluster->connect($keyspace);
                $insert = $session->prepare("INSERT INTO {$table} (k, c) VALUES ({$k}, ?)");
                foreach ([1, 2] as $c) $session->execute($insert, ['arguments' => [$c]]);
                $page = $session->execute("SELECT c FROM {$table} WHERE k = {$k}", ['page_size' => 1]);
                inChild(function () use ($cluster, $session, $insert, $page, $keyspace, $table) {
                    echo $page[0]['c'], $page->nextPage()[0]['c'], ask($cluster->connect(), 'a');
                    echo $session->schema()->keyspace($keyspace)->table($table)->column('c')->name();
                    $session->executeAsync($insert, ['arguments' => [3]]);
                    $session->close();
                });
                echo count($session->execute("SELECT c FROM {$table} WHERE k = {$k}")), ' ';
            }
            PHP)->output();

        self::assertSame('12ac3 12ac3 ', $output);
    }

    public function testAnInheritedStatementFollowsTheSchemaInTheChild(): void
    {
        $output = self::runBehind(new Proxy(), self::TOOLS . <<<'PHP'
            $session = $builder->withRequestTimeout(60)->build()->connect($keyspace);
            $session->execute('CREATE TABLE remade (k int PRIMARY KEY, v bigint)');
            $insert = $session->prepare($cql = 'INSERT INTO remade (k, v) VALUES (0, ?)');
            inChild(function () use ($session, $insert, $cql) {
                $session->execute('DROP TABLE remade');
                $session->execute('CREATE TABLE remade (k int PRIMARY KEY, v double)');
                $session->prepare($cql);
                $session->execute($insert, ['arguments' => [7]]);
                var_dump($session->execute('SELECT v FROM remade')[0]['v']);
            });
            PHP)->output();

        self::assertSame("float(7)\n", $output);
    }

    public function testRequestsInFlightStayWithTheParent(): void
    {
        $table = self::createTable('k int PRIMARY KEY, slow counter');
        $proxy = new Proxy(
            'return str_contains($body, "never") ? 1000.0 : (str_contains($body, "slow") ? 0.3 : null);',
        );

        $output = self::runBehind($proxy, self::TOOLS . "\$table = '{$table}';" . <<<'PHP'
            $session = $builder->withRequestTimeout(100)->build()->connect($keyspace);
            $write = $session->executeAsync("UPDATE {$table} SET slow = slow + 1 WHERE k = 0");
            $read = $session->executeAsync(ECHO_TEXT, ['arguments' => ['never']]);
            inChild(function () use ($session, $read) {
                try { $read->get(); } catch (Cassandra\Exception\RuntimeException $e) { echo $e->getMessage(); }
                echo ask($session, ', child, ');
            });
            $write->get();
            echo ask($session, 'parent');
            PHP)->output();

        self::assertSame('The request belongs to the process that this one was forked from, child, parent', $output);
        self::assertSame(1, self::session()->execute("SELECT slow FROM {$table}")[0]['slow']->toInt());
    }

    public function testForkingWhileTheBackgroundThreadWorksHarmsNeitherSide(): void
    {
        $output = self::runPhp(self::TOOLS . <<<'PHP'
            $session = $builder->build()->connect();
            $ask = fn($n) => $session->executeAsync('SELECT (int) ? AS n FROM system.local', ['arguments' => [$n]]);
            $right = 0;
            for ($round = 0; $round < 50; ++$round) {
                $futures = array_map($ask, range(0, 39));
                usleep(random_int(0, 1000));
                inChild(fn() => $ask(-$round)->get()[0]['n'] === -$round || exit(1));
                foreach ($futures as $n => $future) $right += $future->get()[0]['n'] === $n;
            }
            echo $right;
            PHP)->output();

        self::assertSame('2000', $output);
    }

    public function testNoChildHoldsItsParentsSockets(): void
    {
        $output = self::runBehind(new Proxy(), self::TOOLS . <<<'PHP'
            $list = fn() => preg_match_all('/socket|anon_inode/', stream_get_contents(popen('ls -l /proc/self/fd', 'r')));
            $spawn = function () {
                $process = proc_open(['ls', '-l', '/proc/self/fd'], [1 => ['pipe', 'w']], $pipes);
                return preg_match_all('/socket|anon_inode/', stream_get_contents($pipes[1]));
            };
            [$own, $listed, $spawned] = [descriptors('socket'), $list(), $spawn()];
            $session = $builder->build()->connect();
            echo descriptors('socket') - $own;
            inChild(fn() => print descriptors('socket') - $own);
            echo $list() - $listed, $spawn() - $spawned, ask($session, ' unharmed');
            PHP)->output();

        self::assertSame('2000 unharmed', $output);
    }

    public function testAChildThatForksInsideABulkCallFailsWhatWasUnderWayAndGoesOn(): void
    {
        $gate = new Gate('slow');

        $output = self::runBehind($gate->proxy, "\$gate = '{$gate->file}';" . <<<'PHP'
            $session = $builder->withRequestTimeout(60)->build()->connect();
            $child = null;
            $inputs = function () use (&$child, $gate) {
                yield 'before' => ['slow'];
                ($child = pcntl_fork()) === 0 ? unlink($gate) : pcntl_waitpid($child, $status);
                yield 'after' => ['quick'];
            };
            $failed = [];
            $succeeded = $session->executeMany(ECHO_TEXT, $inputs(), onFailure: function ($key) use (&$failed) { $failed[] = $key; });
            echo $child === 0 ? 'child' : 'parent', " {$succeeded} [", implode($failed), '] ';
            PHP)->output();

        self::assertSame('child 1 [before] parent 2 [] ', $output);
    }

    public function testNoUuidRepeatsAcrossForks(): void
    {
        $output = self::runPhp(<<<'PHP'
            $make = function () {
                for ($n = 0; $n < 500; ++$n) echo new Cassandra\Uuid() . "\n" . new Cassandra\Timeuuid() . "\n";
            };
            $make();
            for ($child = 0; $child < 3; ++$child) if (pcntl_fork() === 0) exit((int) $make());
            $make();
            while (pcntl_wait($status) > 0);
            PHP)->output();

        self::assertCount(5 * 1000, array_unique(explode("\n", trim($output))));
    }
}
