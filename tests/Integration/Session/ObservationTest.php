<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Session;

use Cassandra\Exception\InvalidSyntaxException;
use Cassandra\Exception\TimeoutException;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Proxy;

/** Metrics, phpinfo(), the log and the request observer. */
final class ObservationTest extends IntegrationTestCase
{
    private const QUERY = 'SELECT key FROM system.local';

    private const UNSEEN_FAILURE = '$builder->build()->connect($keyspace)->executeAsync("DELETE FROM nowhere WHERE k = 1");';

    public function testMetricsCountWhatHappened(): void
    {
        $proxy = new Proxy('return str_contains($body, "never") ? 60.0 : (str_contains($body, "slow") ? 0.2 : null);');
        $session = $proxy->builder()->withRequestTimeout(0.05)->build()->connect();
        foreach (['quick', 'quick', 'slow'] as $alias) {
            $session->execute("SELECT key AS {$alias} FROM system.local", ['timeout' => 20]);
        }
        Expect::throws(TimeoutException::class, '', static fn() => $session->execute('SELECT never'));

        ['stats' => $stats, 'requests' => $requests, 'errors' => $errors] = $session->metrics();

        self::assertSame(
            [
                'total_connections' => 1,
                'available_connections' => 1,
                'exceeded_pending_requests_water_mark' => 0,
                'exceeded_write_bytes_water_mark' => 0,
            ],
            $stats,
        );
        self::assertSame(
            ['connection_timeouts' => 0, 'pending_request_timeouts' => 0, 'request_timeouts' => 1],
            $errors,
        );
        self::assertSame('min max mean stddev median p75 p95 p98 p99 p999 mean_rate m1_rate m5_rate m15_rate', implode(
            ' ',
            array_keys($requests),
        ));
        self::assertGreaterThanOrEqual(200_000, $requests['p99']);
        self::assertLessThan($requests['max'], $requests['min']);
        self::assertGreaterThan(0.0, $requests['m1_rate']);
    }

    public function testPhpinfoCountsWhatPersists(): void
    {
        $output = self::runPhp(<<<'PHP'
            $builder->build()->connect($keyspace);
            $builder->build()->connect($keyspace);
            $builder->build()->connect('system')->prepare('SELECT key FROM local');
            $private = $builder->withPersistentSessions(false)->build()->connect();
            (new ReflectionExtension('cassandra'))->info();
            PHP)->output();

        $rows = "Persistent Clusters => 1\nPersistent Sessions => 2\nPersistent Prepared Statements => 1\n";
        self::assertStringContainsString($rows, $output);
        self::assertStringContainsString('Cassandra support => enabled', $output);
    }

    public function testByDefaultOnlyErrorsAreLoggedAndToStandardError(): void
    {
        $line = '/^\d{4}-\S+Z \[ERROR] cassandra: a write that nobody waited for failed: .* 0x2200\n$/';

        self::assertMatchesRegularExpression($line, self::runPhp(self::UNSEEN_FAILURE)->stderr);
        self::assertSame('', self::runPhp(self::UNSEEN_FAILURE, ['cassandra.log_level' => 'CRITICAL'])->stderr);
        self::assertMatchesRegularExpression(
            $line,
            self::runPhp(self::UNSEEN_FAILURE, ['cassandra.log' => '/'])->stderr,
        );
    }

    public function testAnUnawaitedWriteThatDoesNotBindIsLoggedWhetherOrNotItsTypesWereKnown(): void
    {
        $table = self::createTable('k int PRIMARY KEY');

        $stderr = self::runPhp(<<<PHP
            \$session = \$builder->build()->connect(\$keyspace);
            \$insert = fn(\$k) => \$session->executeAsync('INSERT INTO {$table} (k) VALUES (?)', ['arguments' => [\$k]]);
            \$insert('unknown');
            \$insert(1)->get();
            \$insert('known');
            try { \$insert('seen')->get(); } catch (Cassandra\Exception) {}
            PHP)->stderr;

        self::assertSame(2, substr_count($stderr, 'a write that nobody waited for failed: Cannot bind "k"'), $stderr);
    }

    public function testTheLogGoesToTheFileAndLevelThatAScriptSets(): void
    {
        $file = tmpfile();
        $path = stream_get_meta_data($file)['uri'];

        $settings = "ini_set('cassandra.log', '{$path}'); ini_set('cassandra.log_level', 'DEBUG');";
        self::runPhp($settings . self::UNSEEN_FAILURE)->output();

        self::assertStringContainsString('[DEBUG] cassandra: connected to', file_get_contents($path));
        self::assertStringContainsString('[ERROR] cassandra: a write', file_get_contents($path));
    }

    public function testAnUnknownLevelRaisesANoticeAndMeansError(): void
    {
        $stderr = self::runPhp("ini_set('cassandra.log_level', 'debug');" . self::UNSEEN_FAILURE)->stderr;

        self::assertStringContainsString("Notice: Unknown cassandra.log_level 'debug'", $stderr);
        self::assertStringContainsString('[ERROR]', $stderr);
        self::assertStringNotContainsString('[DEBUG]', $stderr);
    }

    public function testTheObserverHearsOfEachFinishedRequestOnce(): void
    {
        $reports = [];
        $observer = static function ($report) use (&$reports): void {
            $reports[] = $report;
        };
        $session = self::builder()->withRequestObserver($observer)->build()->connect('system');

        $future = $session->executeAsync($session->prepare(self::QUERY));
        $coordinator = $future->get()->coordinator();
        $future->get();
        Expect::throws(InvalidSyntaxException::class, '', static fn() => $session->execute('SELEKT'));

        self::assertSame([self::QUERY, 'SELEKT'], array_map(static fn($report) => $report->statement, $reports));
        [$read, $refused] = $reports;
        self::assertSame(['system', $coordinator, 1, null], [
            $read->keyspace,
            $read->node,
            $read->attempts,
            $read->error,
        ]);
        self::assertGreaterThan(0.0, $read->seconds);
        self::assertInstanceOf(InvalidSyntaxException::class, $refused->error);
    }

    public function testTheObserverHearsOfUnawaitedWritesAtExit(): void
    {
        $observe = '$builder->withRequestObserver(fn($report) => print $report->error::class);';

        self::assertSame(
            'Cassandra\Exception\InvalidQueryException',
            self::runPhp($observe . self::UNSEEN_FAILURE)->stdout,
        );
    }
}
