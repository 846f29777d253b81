<?xml version="1.0" encoding="utf-8"?>
{% from "parts.html" import rejected %}
{% set base = publish.url.rstrip("/") ~ "/" if publish.url else "" %}
{% set id = "urn:paperfund:" ~ (mandate.name | safe_name) ~ ":" ~ runs[0].run_id %}
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ id }}</id>
  <title>{{ mandate.name | xml_text }}</title>
  <subtitle>A paper fund. This is a simulation, and not advice.</subtitle>
  <author><name>{{ mandate.name | xml_text }}</name></author>
  <link href="{{ base }}index.html"/>
  <link rel="self" href="{{ base }}feed.xml"/>
  <updated>{{ runs[-1].cutoff.isoformat() }}</updated>
  {% for entry in journal %}
  <entry>
    <id>{{ id }}:{{ entry.run.run_id }}</id>
    <title>{{ entry.run.day | long_date }}: {{ entry.title }}{{ " (some text withheld)" if entry.withheld }}</title>
    <link href="{{ base }}days/{{ entry.run.run_id }}.html"/>
    <updated>{{ entry.run.cutoff.isoformat() }}</updated>
    <summary>{{ entry.run.mode | plain("mode") }}. {% for change in entry.changes %}{{ change.sentence | xml_text }} {% endfor %}{% if entry.decision %}{{ entry.decision.summary | plain_text | xml_text }} By {{ entry.decision.author | author }}. {% for rejection in entry.decision.rejected %}{{ rejected(rejection) }} {% endfor %}{% endif %}{% for order in entry.orders %}{{ order.side | title }} {{ order.ticker }}. {% endfor %}{% if entry.run.digest %}The record’s fingerprint is {{ entry.run.digest }}.{% endif %}</summary>
  </entry>
  {% endfor %}
  {% for letter in letters %}
  <entry>
    <id>{{ id }}:letter:{{ letter.day }}</id>
    <title>Letter: the week to {{ letter.day | long_date }}{{ " (some text withheld)" if letter.paragraphs | selectattr("withheld") | list }}</title>
    <link href="{{ base }}letters/{{ letter.day }}.html"/>
    <updated>{{ letter.day }}T23:59:59Z</updated>
    <summary>{{ letter.paragraphs | map("plain_text") | join(" ") | xml_text }} By {{ letter.author | author }}.</summary>
  </entry>
  {% endfor %}
</feed>
