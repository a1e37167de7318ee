<?php

declare(strict_types=1);

namespace Cassandra\Benches\Report;

use Cassandra\Benches\Contestant;

/** Prints results as they come, as Markdown that lines up in a terminal. */
final class Table
{
    /** Ten times the input may cost this much more for each unit, which leaves room for caches and noise. */
    private const LINEAR = 1.5;

    /** In MiB. Peaks closer than this differ by the allocators' ways rather than by the work. */
    private const MEMORY_NOISE = 2;

    /** @var array<string, Result> the last result of each workload that has several sizes */
    private array $smaller = [];

    /** @param list<Contestant> $contestants */
    public function __construct(
        private readonly Layout $layout,
        private readonly array $contestants,
    ) {}

    public function printHead(): void
    {
        echo "\n{$this->layout->legend()}\n\n";
        $cells = [
            'Workload',
            'Per',
            ...array_column($this->contestants, 'value'),
            'Times better',
            'Than C as it comes',
        ];
        $this->printRow([...$cells, 'Shortfalls']);
        $this->printRow([':--', ':--', ...array_fill(0, count($cells) - 2, '--:'), ':--']);
    }

    public function print(Result $result): void
    {
        $workload = $result->workload;
        $this->printRow([
            "`{$workload->name}`",
            $workload->unit,
            ...array_map(fn(Contestant $each): string => $this->cell($result, $each), $this->contestants),
            $this->ratios($result, $workload->rivals()),
            $this->ratios($result, [Contestant::C]),
            implode('; ', array_filter([...$this->shortfalls($result), ...$this->growth($result)])),
        ]);
    }

    private function cell(Result $result, Contestant $contestant): string
    {
        $parts = in_array($contestant, $result->failed, true) ? ['fails'] : [];
        foreach ($this->layout->shown() as $quantity => $factor) {
            $figure = $result->figure($contestant, $quantity);
            if ($figure !== null) {
                $parts[] = $quantity === 'peak' ? number_format($figure, 1) : self::digits($figure * $factor, 3);
            }
        }

        return implode(' / ', $parts);
    }

    /** @param list<Contestant> $others */
    private function ratios(Result $result, array $others): string
    {
        $ratios = array_map(static fn(string $quantity): ?float => $result->timesBetter(
            $quantity,
            $others,
        ), $this->layout->compared());

        return implode(' / ', array_map(
            static fn(float $ratio): string => self::digits($ratio, 2),
            array_filter($ratios, static fn(?float $ratio): bool => is_finite($ratio ?? NAN)),
        ));
    }

    /** @return iterable<?string> */
    private function shortfalls(Result $result): iterable
    {
        if ($this->layout === Layout::Counts) {
            return;
        }
        $rivals = $result->workload->rivals();
        foreach ($this->layout->compared() as $quantity) {
            yield ($result->timesBetter($quantity, $rivals) ?? 1) < 1 ? "**behind** in {$quantity}" : null;
        }
        if ($this->layout === Layout::Wide) {
            $peak = $result->figure(Contestant::Ours, 'peak');
            $excess = $peak * (1 - ($result->timesBetter('peak', $rivals) ?? 1));
            yield $excess > max(self::MEMORY_NOISE, $peak / 5) ? 'more memory' : null;
        }
        foreach ($result->workload->targets as $target) {
            yield $this->layout === Layout::Canned || $target->holdsOnAnyServer() ? $target->miss($result) : null;
        }
    }

    /** @return iterable<string> what grew faster than the input, since the size before */
    private function growth(Result $large): iterable
    {
        [$family, $size] = $large->workload->size() ?? [null, null];
        if ($this->layout !== Layout::Wide || $family === null || $large->figure(Contestant::Ours, 'cpu') === null) {
            return;
        }
        [$small, $this->smaller[$family]] = [$this->smaller[$family] ?? null, $large];
        if ($small === null) {
            return;
        }
        $input = $size / $small->workload->size()[1];
        $growth = [
            'cpu' => ($input * $large->figure(Contestant::Ours, 'cpu')) / $small->figure(Contestant::Ours, 'cpu'),
            'memory' =>
                $large->figure(Contestant::Ours, 'peak')
                    / max(self::MEMORY_NOISE, $small->figure(Contestant::Ours, 'peak')),
        ];
        foreach ($growth as $quantity => $times) {
            if ($times > ($input * (self::LINEAR ** log10($input)))) {
                yield sprintf('**not linear**: %.0fx the %s for %.0fx the input', $times, $quantity, $input);
            }
        }
    }

    private static function digits(float $value, int $count): string
    {
        return number_format($value, $value > 0 ? max(0, min(3, $count - 1 - (int) floor(log10($value)))) : 0);
    }

    /** @param list<string> $cells */
    private function printRow(array $cells): void
    {
        $width = ['Server' => 29, 'Counts' => 21][$this->layout->name] ?? 16;
        $columns = str_repeat(" %{$width}s |", count($this->contestants));
        vprintf("| %-28s | %-10s |{$columns} %12s | %18s | %s |\n", $cells);
    }
}
