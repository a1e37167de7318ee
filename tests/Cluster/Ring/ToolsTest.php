<?php

declare(strict_types=1);

namespace Cassandra\Tests\Cluster\Ring;

use Cassandra\Testing\NodeProgram;
use Cassandra\Tests\Support\Process;

final class ToolsTest extends RingTestCase
{
    protected function setUp(): void
    {
        $this->start(['east' => ['a', 'b', 'c'], 'west' => 1]);
    }

    public function testStatusRingAndInfoShowWhatTheNodeSees(): void
    {
        $this->cluster->node(2)->stop();

        $status = $this->tool(1, 'status')->output();
        self::assertStringStartsWith("Datacenter: east\n================\nStatus=Up/Down\n", $status);
        self::assertMatchesRegularExpression('/^UN  127\.0\.0\.1  0 bytes  16 +100\.0% +[-0-9a-f]{36}  a$/m', $status);
        self::assertMatchesRegularExpression('/^DN  127\.0\.0\.2 .*^Datacenter: west$.*^UN  127\.0\.0\.4 /ms', $status);
        $ring = $this->tool(1, 'ring', $this->keyspace)->output();
        self::assertSame(16, preg_match_all('/^127\.0\.0\.2  b +Down +Normal  0 bytes  100\.00%  -?\d+$/m', $ring));
        self::assertMatchesRegularExpression(
            '/^Data Center +: west\nRack +: rack1$/m',
            $this->tool(4, 'info')->output(),
        );
    }

    public function testGetendpointsNamesTheNodesThatHoldAKey(): void
    {
        $this->via(
            1,
            'ALL',
            "ALTER KEYSPACE {$this->keyspace} WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 2}",
        );
        $this->via(1, 'ALL', 'CREATE TABLE pairs (a int, b text, PRIMARY KEY ((a, b)))');
        $this->via(1, 'ALL', "INSERT INTO pairs (a, b) VALUES (-1, 'x:y')");
        $holders = array_filter(
            $this->cluster->nodes(),
            fn($node) => $node->storedPartitions($this->keyspace, 'pairs') === 1,
        );

        $lines = explode("\n", trim($this->tool(3, 'getendpoints', $this->keyspace, 'pairs', '-1:x\:y')->output()));
        self::assertCount(2, $lines);
        self::assertEqualsCanonicalizing(array_map(static fn($node) => $node->host(), $holders), $lines);
    }

    public function testRepairMendsAndSaysHowMuch(): void
    {
        $this->cluster->node(4)->isolate();
        $this->via(1, 'ONE', 'INSERT INTO items (k, v) VALUES (1, 7)');
        $this->cluster->dropHints();
        $this->cluster->resume();

        self::assertStringContainsString('items: 1 partition(s) were out of sync', $this->tool(4, 'repair')->output());
        self::assertStringContainsString(
            'items: 0 partition(s)',
            $this->tool(4, 'repair', $this->keyspace, 'items')->output(),
        );
        self::assertSame(['', ''], [
            $this->tool(4, 'flush')->output(),
            $this->tool(4, 'compact', $this->keyspace)->output(),
        ]);
        self::assertSame(7, $this->valueOn(4));
    }

    public function testFailuresNameTheirCause(): void
    {
        $this->cluster->node(2)->stop();

        foreach ([
            'no node of yours is running at 127.0.0.2' => [2, 'info'],
            'keyspace nothing does not exist' => [1, 'flush', 'nothing'],
        ] as $cause => $call) {
            $process = $this->tool(...$call);
            self::assertSame([1, ''], [$process->status, $process->stdout]);
            self::assertStringContainsString($cause, $process->stderr);
        }
    }

    public function testTheControlDirectoryIsClosedToOtherUsers(): void
    {
        $temporary = sys_get_temp_dir() . '/' . uniqid('tools');
        mkdir($temporary);
        $status = static fn() => Process::run([NodeProgram::locate(), 'status'], ['TMPDIR' => $temporary]);
        $status();
        [$directory] = glob("{$temporary}/*");
        $mode = fileperms($directory) & 0o777;
        chmod($directory, 0o755);
        $refusal = $status()->stderr;
        rmdir($directory);
        rmdir($temporary);

        self::assertSame(0o700, $mode);
        self::assertStringContainsString('closed to others', $refusal);
    }

    public function testEveryCommandHasHelp(): void
    {
        foreach (['serve', 'status', 'info', 'ring', 'getendpoints', 'flush', 'compact', 'repair'] as $command) {
            self::assertStringContainsString(
                "Usage: cassandra-node {$command}",
                $this->tool(1, $command, '--help')->output(),
            );
        }
    }

    private function tool(int $number, string $command, string ...$arguments): Process
    {
        $node = $this->cluster->node($number);

        return Process::run([
            NodeProgram::locate(),
            '--host',
            $node->host(),
            '-p',
            (string) $node->port(),
            $command,
            ...$arguments,
        ]);
    }
}
