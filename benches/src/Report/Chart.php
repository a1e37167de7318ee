<?php

declare(strict_types=1);

namespace Cassandra\Benches\Report;

/** An SVG with a bar for each workload: how many times less CPU this driver uses than its best peer. */
final class Chart
{
    private const WIDTH = 640;

    private const LEFT = 170;

    private const TOP = 44;

    private const ROW = 22;

    /** Longer bars end at the edge, so that the short ones can still be told apart. */
    private const LONGEST = 10;

    private const PIXELS_PER_TIME = 42;

    /** Mid tones, which show on a light and on a dark page. */
    private const INK = '#7a828c';

    private const BAR = '#2f81f7';

    /** @param list<Result> $results */
    public static function svg(array $results): string
    {
        [$shapes, $y] = [[], self::TOP];
        foreach ($results as $result) {
            $ratio = $result->timesBetter('cpu', $result->workload->rivals());
            if ($ratio === null) {
                continue;
            }
            $length = (int) round(min($ratio, self::LONGEST) * self::PIXELS_PER_TIME);
            $shapes[] = self::text(self::LEFT - 8, $y + 12, $result->workload->name, 'end');
            $shapes[] = sprintf(
                '<rect x="%d" y="%d" width="%d" height="15" rx="2" fill="%s"/>',
                self::LEFT,
                $y,
                $length,
                self::BAR,
            );
            $shapes[] = self::text(
                self::LEFT + $length + 6,
                $y + 12,
                number_format($ratio, $ratio < 10 ? 1 : 0) . '×',
                'start',
            );
            $y += self::ROW;
        }
        $even = self::LEFT + self::PIXELS_PER_TIME;
        $title = 'Times less client CPU than the best peer';

        return implode("\n", [
            sprintf(
                '<svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" role="img" font-family="sans-serif" font-size="13" fill="%3$s">',
                self::WIDTH,
                $y + 24,
                self::INK,
            ),
            "<title>{$title}</title>",
            sprintf('<text x="%d" y="22" font-size="15" font-weight="bold">%s</text>', self::LEFT, $title),
            sprintf('<path d="M%d %dV%d" stroke="%s" stroke-dasharray="3"/>', $even, self::TOP - 6, $y, self::INK),
            self::text($even, $y + 15, 'the best peer', 'middle'),
            ...$shapes,
            "</svg>\n",
        ]);
    }

    private static function text(int $x, int $y, string $text, string $anchor): string
    {
        return "<text x=\"{$x}\" y=\"{$y}\" text-anchor=\"{$anchor}\">{$text}</text>";
    }
}
