<?php

declare(strict_types=1);

namespace Cassandra\Benches\Workloads;

use Cassandra\Benches\Contestant;
use Cassandra\Benches\Dataset;
use Cassandra\Benches\OwnNode;
use Cassandra\Benches\Read;
use Cassandra\Benches\Sample;
use Cassandra\Benches\Specimen;
use Cassandra\Benches\Transport;
use Cassandra\Benches\Workload;
use Closure;

/** Binding and reading a table whose columns all hold one value: small ones in rows of many, large ones alone. */
final class Columns
{
    private const ROWS = 50;

    /** A step has as many rows as stay within this many units. */
    private const UNITS = 10_000;

    /**
     * @param Closure(): Specimen $specimen
     * @param int $units the elements, digits or kB in one value
     */
    private function __construct(
        private readonly Closure $specimen,
        private readonly int $columns = 1,
        private readonly int $units = 1,
        private readonly string $unit = 'value',
        private readonly array $contestants = Contestant::CLIENTS,
        private readonly Transport $transport = Transport::Usual,
    ) {}

    /** @return iterable<Workload> */
    public static function wide(): iterable
    {
        $small = Specimen::scalars() + Specimen::objects() + ['counter' => Specimen::counter()];
        foreach ($small as $name => $specimen) {
            // The C extension cannot make a `Time`, and crashes when it reads many user types.
            $contestants = in_array($name, ['time', 'user-type'], true) ? Contestant::WITHOUT_C : Contestant::CLIENTS;
            yield from (new self(static fn(): Specimen => $specimen, 200, contestants: $contestants))->both($name);
        }
        foreach ([20, 200] as $size) {
            $row = new self(static fn(): Specimen => $small['int'], $size);
            yield from $row->both("columns-{$size}");
            yield $row->workload("bind-named-{$size}", static fn(Sample $sample): array => $row->bind(
                $sample,
                isNamed: true,
            ));
        }
        foreach ([16, 1600, 16_000] as $size) {
            yield from self::blobs($size, Contestant::CLIENTS, Transport::Usual);
        }
        foreach ([160, 1600] as $size) {
            $text = static fn(): Specimen => Specimen::plain('text', str_repeat('Grüße! a', 100 * $size));
            yield from (new self($text, units: $size, unit: 'kB'))->both("text-{$size}kb");
        }
        foreach (['list', 'set', 'map'] as $kind) {
            foreach ([10, 10_000, 100_000] as $size) {
                $collection = static fn(): Specimen => Specimen::collection($kind, $size);
                yield from (new self($collection, $size === 10 ? 20 : 1, $size, 'element'))->both("{$kind}-{$size}");
            }
            foreach ([1000, 100_000] as $size) {
                $array = new self(
                    static fn(): Specimen => Specimen::collection($kind, $size)->asArray(),
                    1,
                    $size,
                    'element',
                    Contestant::WITHOUT_C,
                );
                yield $array->workload("bind-array-as-{$kind}-{$size}", $array->bind(...));
            }
        }
        foreach ([154, 1536] as $size) {
            $floats = static fn(): array => array_map(static fn(int $index): float => $index + 0.25, range(1, $size));
            $vector = static fn(): Specimen => Specimen::plain("vector<float, {$size}>", $floats());
            yield from (new self($vector, 1, $size, 'element', Contestant::WITHOUT_C))->both("vector-{$size}");
        }
    }

    /** @return iterable<Workload> */
    public static function blobs(int $kilobytes, array $contestants, Transport $transport): iterable
    {
        // Half noise and half repetition, so that compression has something to do.
        $blob = static fn(): Specimen => Specimen::blob(implode('', array_map(
            static fn(int $index): string => str_pad(str_repeat(hash('sha512', (string) $index, true), 2), 250, '.'),
            range(1, 4 * $kilobytes),
        )));
        $prefix = $transport === Transport::Usual ? '' : "{$transport->value}-";

        return (new self($blob, 1, $kilobytes, 'kB', $contestants, $transport))->both("blob-{$kilobytes}kb", $prefix);
    }

    /** @return iterable<Workload> */
    private function both(string $name, string $prefix = ''): iterable
    {
        yield $this->workload("{$prefix}bind-{$name}", $this->bind(...));
        yield $this->workload("{$prefix}read-{$name}", $this->read(...));
    }

    private function workload(string $name, Closure $measure): Workload
    {
        return new Workload(
            $name,
            $this->unit,
            $measure,
            $this->contestants,
            node: new OwnNode($this->schema(...), $this->transport),
        );
    }

    private function schema(Dataset $dataset): iterable
    {
        $type = ($this->specimen)()->type;
        yield from $dataset->statements();
        yield "CREATE TYPE {$dataset->keyspace}." . Specimen::USER_TYPE;
        yield "CREATE TABLE {$dataset->keyspace}.cells (k int PRIMARY KEY, {$this->list("\$0 {$type}")})";
    }

    private function bind(Sample $sample, bool $isNamed = false): array
    {
        $specimen = ($this->specimen)();
        $write = $this->writer($sample, $specimen, $isNamed);
        $times = $sample->time($write, $this->operations());
        if ($specimen->type === 'counter') {
            $this->writer($sample, $specimen)();
        }
        $this->reader($sample, $specimen)();

        return $times;
    }

    private function read(Sample $sample): array
    {
        $specimen = ($this->specimen)();
        $this->writer($sample, $specimen)();

        return $sample->time($this->reader($sample, $specimen), $this->operations());
    }

    /** Empties the table, and gives the step that fills it from a value made beforehand. */
    private function writer(Sample $sample, Specimen $specimen, bool $isNamed = false): Closure
    {
        [$client, $table] = [$sample->client(), "{$sample->dataset->keyspace}.cells"];
        $client->execute($client->prepare("TRUNCATE {$table}"), [[]]);
        $assignments = $this->list($specimen->type === 'counter' ? '$0 = $0 + ?' : '$0 = ?');
        $update = $client->prepare("UPDATE {$table} SET {$assignments} WHERE k = ?");
        $values = array_fill_keys($this->names(), $specimen->maker($sample)());
        $calls = array_map(static fn(int $key): array => $values + ['k' => $key], range(1, $this->rows()));
        $calls = $isNamed ? $calls : array_map(array_values(...), $calls);

        return static fn(): int => $client->executeAsync($update, $calls);
    }

    /** Checks one stored value in full, and gives the step that reads them all and checks their sum. */
    private function reader(Sample $sample, Specimen $specimen): Closure
    {
        $client = $sample->client();
        $select = $client->prepare("SELECT {$this->list('$0')} FROM {$sample->dataset->keyspace}.cells");
        $example = null;
        foreach ($client->page($select) as $row) {
            $example ??= $row["c{$this->columns}"];
        }
        $specimen->check($sample, $example);
        $read = Read::valuesLike($example);
        $expected = $this->rows() * $this->columns * $read([[$example]]);

        return static fn() => Sample::check($read($client->page($select)), $expected);
    }

    private function rows(): int
    {
        return max(1, min(self::ROWS, intdiv(
            $this->unit === 'kB' ? 1600 : self::UNITS,
            $this->columns * $this->units,
        )));
    }

    private function operations(): int
    {
        return $this->rows() * $this->columns * $this->units;
    }

    /** @return list<string> */
    private function names(): array
    {
        return array_map(static fn(int $index): string => "c{$index}", range(1, $this->columns));
    }

    /** @param string $template for each column, whose name is `$0` */
    private function list(string $template): string
    {
        return implode(', ', preg_replace('/.+/', $template, $this->names()));
    }
}
