<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Production;

use Cassandra\Tests\Support\Process;
use Cassandra\Tests\Support\Proxy;

final class BadBytesTest extends ProductionTestCase
{
    /** Runs `$attempt`, and prints what it threw, then the CPU seconds and the mebibytes that it took at most. */
    private const MEASURE = <<<'PHP'
        $used = function () { $u = getrusage(); return [$u['ru_utime.tv_sec'] + $u['ru_stime.tv_sec'], $u['ru_maxrss'] >> 10]; };
        $before = $used();
        try { $attempt(); $thrown = 'nothing'; } catch (Exception $e) { $thrown = $e::class . ': ' . $e->getMessage(); }
        echo json_encode([$thrown, $used()[0] - $before[0], $used()[1] - $before[1]]);
        PHP;

    /** @dataProvider lies */
    public function testALyingServerGetsAnExceptionAndTheSessionLivesOn(string $answer, string $expected): void
    {
        $proxy = new Proxy(<<<PHP
            \$header = fn(\$length, \$flags = 0) => pack('CCnCN', 0x84, \$flags, 1, 8, \$length);
            \$column = fn(\$type) => pack('N3n3', 2, 1, 1, 0, 0, 0) . \$type;
            \$cell = fn(\$type, \$bytes) => [8, \$column(\$type) . pack('N2', 1, strlen(\$bytes)) . \$bytes];
            return str_contains(\$body, 'LIE') ? {$answer} : null;
            PHP);

        $patience = $expected === 'TimeoutException' ? 1 : 60;

        $process = self::runBehind(
            $proxy,
            "\$patience = {$patience};" . <<<'PHP'
                $session = $builder->withConnectionHeartbeatInterval($patience)->withRequestTimeout($patience)->build()->connect();
                $attempt = fn() => $session->execute('LIE')->first();
                register_shutdown_function(function () use ($session) {
                    for ($tries = 0; $tries < 50; ++$tries) try { return ask($session, ''); } catch (Cassandra\Exception) { usleep(100_000); }
                    exit(1);
                });
                PHP . self::MEASURE,
            ['memory_limit' => '32M', 'cassandra.log_level' => 'CRITICAL'],
        );

        self::assertRefused($expected, $process);
    }

    public static function lies(): array
    {
        return [
            'a body of 4 GiB' => ['$header(0xFFFFFFFF)', 'exceeds the limit'],
            'a body of 200 MiB that never comes' => ['$header(200 << 20) . "abc"', 'TimeoutException'],
            'a stall in a body' => ['$header(10 << 20) . "abc"', 'TimeoutException'],
            'a stall in a header' => ['"\x84\0"', 'TimeoutException'],
            'two billion columns' => ['[8, pack("N3n2", 2, 1, 0x7FFFFFFF, 0, 0)]', 'ends too early'],
            'a million columns' => [
                '[8, pack("N3n2", 2, 1, 1 << 20, 0, 0) . str_repeat("\0\0\0\x09", 1 << 20) . "\0\0\0\0"]',
                'more than 262144 columns and types',
            ],
            'a type of two million parts' => [
                '[8, $column(pack("n2", 0x31, 32) . str_repeat(pack("n2", 0x31, 65535) . str_repeat("\0\x09", 65535), 32)) . "\0\0\0\0"]',
                'more than 262144 columns and types',
            ],
            'two billion rows' => ['[8, $column("\0\x09") . pack("N", 0x7FFFFFFF)]', 'ends too early'],
            'a cell of 2 GiB' => ['[8, $column("\0\x09") . pack("N2", 1, 0x7FFFFFFF)]', 'ends too early'],
            'a list of two billion elements' => ['$cell("\0\x20\0\x09", pack("N", 0x7FFFFFFF))', 'ends too early'],
            'lists nested without end' => ['[8, $column(str_repeat("\0\x20", 500_000))]', 'nested more than 64 deep'],
            'a vector of two billion floats' => [
                '$cell("\0\0\0\x20VectorType(FloatType,2000000000)", "abcd")',
                'does not fit its dimension',
            ],
            'a varint of a megabyte' => ['$cell("\0\x0e", str_repeat("x", 1 << 20))', 'more than 100000 digits'],
        ];
    }

    /** @dataProvider bombs */
    public function testACompressionBombGetsAnException(string $algorithm, string $body): void
    {
        $proxy = new Proxy("\$bomb = {$body};" . 'return pack("CCnCN", 0x84, 1, 1, 2, strlen($bomb)) . $bomb;');

        $attempt = "\$attempt = fn() => \$builder->withCompression('{$algorithm}')->build()->connect();";

        $process = self::runBehind($proxy, $attempt . self::MEASURE);

        self::assertRefused('No hosts available', $process);
        self::assertMatchesRegularExpression(
            '/compressed message is corrupt|exceeds the limit|is too large/',
            $process->stdout,
        );
    }

    public static function bombs(): array
    {
        // One literal, then a match that repeats it 255 times for each byte of its length.
        $lz4 =
            static fn(int $size) => "pack('N', 25 + 255 * {$size}) . \"\\x1fa\\1\\0\" . str_repeat(\"\\xff\", {$size}) . \"\\0\\x50aaaaa\"";

        return [
            'LZ4 that only claims 200 MiB' => ['lz4', 'pack("N", 200 << 20) . "abcd"'],
            'LZ4 that holds 250 MiB' => ['lz4', $lz4(1_028_000)],
            'LZ4 that holds 1 GiB' => ['lz4', $lz4(4 << 20)],
            'Snappy that claims 4 GiB' => ['snappy', '"\xff\xff\xff\xff\x0fabcd"'],
        ];
    }

    /** @dataProvider hostileValues */
    public function testAHostileValueGetsAnException(string $code, string $expected): void
    {
        $table = self::createTable('k int PRIMARY KEY, list frozen<list<list<int>>>, number varint');
        $bind = "\$session = \$builder->build()->connect(\$keyspace);
            \$bind = fn(\$column, \$value) => \$session->execute(\"UPDATE {$table} SET {\$column} = ? WHERE k = 0\", ['arguments' => [\$value]]);";

        $process = self::runPhp("{$bind} \$attempt = function () use (\$bind) { {$code}; };" . self::MEASURE, [
            'memory_limit' => '32M',
        ]);

        self::assertRefused($expected, $process);
    }

    public static function hostileValues(): array
    {
        return [
            'an array that contains itself' => [
                '$a = [1]; $a[] = &$a; $a[] = &$a; $bind("list", $a)',
                'contains itself',
            ],
            'a forged object' => [
                'unserialize(\'O:13:"Cassandra\Map":2:{i:0;i:7;i:1;r:1;}\')->count()',
                'InvalidArgumentException',
            ],
            'a forged session' => [
                'unserialize(\'O:24:"Cassandra\DefaultSession":0:{}\')->execute("")',
                'DefaultSession',
            ],
            'an exponent of a billion, written out' => [
                '(new Cassandra\Decimal("1e1000000000"))->add(new Cassandra\Decimal(1))',
                'digits',
            ],
            'an exponent of a billion, as a varint' => ['$bind("number", "1e1000000000")', 'varint'],
        ];
    }

    public function testDamagedCellsOfEveryTypeAreReadOrRefused(): void
    {
        // Answers "CELL seed" with a random type, and a value of about its shape in which a few bytes may be changed.
        $proxy = new Proxy(<<<'PHP'
            if (!preg_match('/CELL (\d+)/', $body, $seed)) return null;
            mt_srand((int) $seed[1]);
            $sized = fn($bytes) => mt_rand(0, 9) ? pack('N', strlen($bytes)) . $bytes : "\xff\xff\xff\xff";
            $make = function ($depth) use (&$make, $sized) {
                $sizes = [1 => 3, 8, 3, 1, 8, 7, 8, 4, 4, 11 => 8, 16, 3, 9, 16, 4, 4, 8, 2, 1, 3];
                $id = $depth < 3 && mt_rand(0, 1) ? [0x20, 0x21, 0x22, 0x30, 0x31][mt_rand(0, 4)] : array_rand($sizes);
                if ($id < 0x20) return [pack('n', $id), implode(array_map(fn() => chr([0, 127, 128, 255, mt_rand(0, 255)][mt_rand(0, 4)]), range(1, $sizes[$id])))];
                [[$a, $x], [$b, $y]] = [$make($depth + 1), $make($depth + 1)];
                return match ($id) {
                    0x21 => ["\0\x21{$a}{$b}", "\0\0\0\2" . $sized($x) . $sized($y) . $sized($x) . $sized($y)],
                    0x30 => ["\0\x30\0\1k\0\1u\0\2\0\1f{$a}\0\1" . 'f0'[mt_rand(0, 1)] . $b, $sized($x) . $sized($y)],
                    0x31 => ["\0\x31\0\2{$a}{$b}", $sized($x) . $sized($y)],
                    default => [pack('n', $id) . $a, "\0\0\0\2" . $sized($x) . $sized($x)],
                };
            };
            [$type, $bytes] = $make(0);
            while (mt_rand(0, 1)) $bytes = substr_replace($bytes, str_repeat(chr(mt_rand(0, 255)), mt_rand(0, 2)), mt_rand(0, strlen($bytes)), 1);
            return [8, pack('N3n3', 2, 1, 1, 0, 0, 0) . $type . pack('N2', 1, strlen($bytes)) . $bytes];
            PHP);

        $output = self::runBehind($proxy, <<<'PHP'
            $session = $builder->build()->connect();
            $uses = [fn($v) => var_export($v, true), 'json_encode', fn($v) => $v == unserialize(serialize($v)), fn($v) => $v instanceof Stringable && "{$v}"];
            for ($read = $seed = 0; $seed < (getenv('CASSANDRA_FUZZ_CELLS') ?: 3000); ++$seed) {
                try {
                    $value = $session->execute("CELL {$seed}")[0][''];
                    ++$read;
                    foreach ($uses as $use) $use($value);
                } catch (Exception $e) {
                    if (str_contains($e->getMessage(), 'Internal error')) echo "seed {$seed}: {$e->getMessage()}\n";
                }
            }
            echo $read > $seed / 2 && $read < $seed ? 'most were read' : "{$read} were read";
            PHP)->output();

        self::assertSame('most were read', $output);
    }

    public function testAPanicBecomesAnException(): void
    {
        $code = 'class_exists("Cassandra\Panic") || exit("absent"); try { Cassandra\Panic::now(); } catch (Exception $e) { echo $e::class, ": ", $e->getMessage(); }';

        $output = Process::php($code, environment: ['CASSANDRA_TEST_PANIC' => '1'])->output();

        $output === 'absent' && self::markTestSkipped('Only a debug build can be made to panic');
        self::assertSame(
            'Cassandra\Exception\RuntimeException: Internal error in the cassandra extension: on purpose',
            $output,
        );
    }

    private static function assertRefused(string $expected, Process $process): void
    {
        [$thrown, $seconds, $mebibytes] = json_decode($process->output());
        self::assertStringContainsString($expected, $thrown);
        self::assertStringNotContainsString('Internal error', $thrown);
        self::assertLessThan(4, $seconds, 'CPU seconds');
        self::assertLessThan(48, $mebibytes, 'Mebibytes gained');
    }
}
